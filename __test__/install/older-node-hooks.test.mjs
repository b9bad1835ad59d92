// The host requires Node 26, but a hook runs on whichever `node` is first on its PATH. The warm bootstrap depends on
// how each version starts and exits, so the Node corpus runs on each older release line.
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { CORPUS } from '../fixtures/corpus.mjs'
import { expectWarmEqualsCold } from '../support/corpus.mjs'
import { runNpm } from '../support/npm.mjs'
import { createProject } from '../support/project.mjs'
import { callUntilWarm } from '../support/warm.mjs'

const NODE_PACKAGE = `node-${process.platform === 'darwin' ? 'bin-darwin' : process.platform}-${process.arch}`
const INSTALL_TIMEOUT_MS = 10 * 60_000

describe.each([18, 20, 22, 24])('hooks on Node %d', (majorVersion) => {
  let hookEnv

  beforeAll(async () => {
    const project = createProject({ 'package.json': {} })
    await runNpm(project, ['install', `${NODE_PACKAGE}@${majorVersion}`])
    const binDirectory = project.resolvePath(`node_modules/${NODE_PACKAGE}/bin`)
    hookEnv = { PATH: [binDirectory, process.env.PATH].join(path.delimiter) }
  }, INSTALL_TIMEOUT_MS)

  test('the host runs on Node 26 or later, and a warm hook runs on the older version', async () => {
    expect(Number.parseInt(process.versions.node)).toBeGreaterThanOrEqual(26)
    const project = createProject({ 'version.js': 'console.log(process.version)' })
    const runner = project.createRunner({ preToolUse: ['node version.js'] }, { env: hookEnv })
    const { messages } = await callUntilWarm(() => runner.runPreToolUse('bash', '{}'))
    expect(messages).toEqual([expect.stringMatching(`^v${majorVersion}\\.`)])
  })

  for (const corpusCase of CORPUS.node) {
    const [command, source] = corpusCase
    test(`${command}: ${JSON.stringify(source)}`, () => expectWarmEqualsCold('node', corpusCase, hookEnv))
  }
})
