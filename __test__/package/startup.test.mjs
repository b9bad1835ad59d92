import { expect, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { createProjectWithPackage } from '../support/project.mjs'

test.runIf(IS_LINUX)(
  'requiring the package and calling a runner with no hooks starts no thread or process',
  async () => {
    const source = `function describeThreadsAndChildren() {
      return [fs.readdirSync('/proc/self/task').length, fs.readFileSync('/proc/thread-self/children', 'utf8')].join()
    }
    const initialState = describeThreadsAndChildren()
    require('hook-runner').HookRunner.load().runPreToolUse('a', '')
    describeThreadsAndChildren() === initialState`
    const { stdout } = await createProjectWithPackage().runNode(['-p', source])
    expect(stdout).toBe('true\n')
  },
)
