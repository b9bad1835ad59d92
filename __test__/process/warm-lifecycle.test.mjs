// Invalidation, failure and shutdown of warm processes.
import { once } from 'node:events'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { getMessages } from '../support/hooks.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { isProcessAlive } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'
import {
  callAroundPoolRefill,
  callUntilWarm,
  expectStartMode,
  listWarmProcesses,
  waitForPoolRefill,
} from '../support/warm.mjs'

// Each script appends a dot to the file `runs`, then prints its version, the variable VALUE and its working directory.
function buildNodeScript(version) {
  return `require('fs').appendFileSync('runs', '.'); console.log('${version}', process.env.VALUE, process.cwd())`
}

function buildPythonScript(version) {
  return `import os\nwith open('runs', 'a') as file: file.write('.')\nprint('${version}', os.environ['VALUE'], os.getcwd())`
}

function buildShellScript(version) {
  return `printf . >>runs; echo ${version} $VALUE $(pwd -P)`
}

const INTERPRETERS = [
  ['node', 'h.js', buildNodeScript],
  ['python3', 'h.py', buildPythonScript],
]
if (IS_LINUX) INTERPRETERS.push(['sh', 'h.sh', buildShellScript], ['bash', 'h.sh', buildShellScript])

describe.each(INTERPRETERS)('%s', (interpreter, scriptName, buildScript) => {
  const command = `${interpreter} ${scriptName}`

  const runHook = (runner) => runner.runPreToolUse('bash', '{}')

  function createScriptProject() {
    process.env.VALUE = 'a'
    return createProject({ [scriptName]: buildScript('old') })
  }

  /** Makes exactly one call, and waits for the warm process that it requested. */
  async function createPrimedRunner() {
    const project = createScriptProject()
    const runner = project.createRunner({ preToolUse: [command] })
    runHook(runner)
    const warmPids = await waitUntil(() => {
      const pids = listWarmProcesses().map(({ pid }) => pid)
      return pids.length > 0 && pids
    })
    return { project, runner, warmPids }
  }

  /** Verifies that the hook starts warm, and waits until its warm process has been replaced. */
  async function prepareWarmProcess(runner) {
    await callUntilWarm(() => runHook(runner))
    await waitForPoolRefill()
  }

  test('the current version of a script runs after it changed while a warm process was idle', async () => {
    const project = createScriptProject()
    const runner = project.createRunner({ preToolUse: [command] })
    await prepareWarmProcess(runner)
    project.writeFile(scriptName, buildScript('new'))
    const result = runHook(runner)
    expect(result.messages).toEqual([`new a ${project.cwd}`])
    // Node and Python have read the old version ahead.
    expectStartMode(result, scriptName === 'h.sh' ? 'warm' : 'cold')
    expect((await callUntilWarm(() => runHook(runner))).messages).toEqual(result.messages)
  })

  test('a change to the environment, the working directory or the program on PATH forces a cold start', async () => {
    const project = createScriptProject()
    const env = { PATH: `${project.resolvePath('bin')}:${process.env.PATH}` }
    const runner = project.createRunner({ preToolUse: [command] }, { env })
    function expectColdStart(expectedMessage) {
      const result = runHook(runner)
      expect(result.messages).toEqual([expectedMessage])
      expectStartMode(result, 'cold')
    }

    await prepareWarmProcess(runner)
    process.env.VALUE = 'b'
    expectColdStart(`old b ${project.cwd}`)

    await prepareWarmProcess(runner)
    fs.renameSync(project.cwd, `${project.cwd}-old`)
    project.writeFile(scriptName, buildScript('moved'))
    expectColdStart(`moved b ${project.cwd}`)

    await prepareWarmProcess(runner)
    project.writeFile(`bin/${interpreter}`, '#!/bin/sh\necho another')
    expectColdStart('another')
  })

  test('every call starts cold with `warm: false`', async () => {
    const runner = createScriptProject().createRunner({ preToolUse: [command] }, { warm: false })
    await callAroundPoolRefill(() => runHook(runner), 'cold')
  })

  test('a hook runs exactly once per call, even if its warm process was killed', async () => {
    const { project, runner, warmPids } = await createPrimedRunner()
    expect(project.readFile('runs')).toBe('.')
    for (const pid of warmPids) process.kill(pid, 'SIGKILL')
    expect(getMessages(runner)).toEqual([`old a ${project.cwd}`])
    expect(project.readFile('runs')).toBe('..')
  })

  test('a warm process exits without running the hook on close(), and when the host is killed', async () => {
    const { project, runner, warmPids } = await createPrimedRunner()
    await runner.close()
    expect(warmPids.filter(isProcessAlive)).toEqual([])

    const { child: host } = project.runHost(
      `new HookRunner({ preToolUse: ['${command}'] }).runPreToolUse('a', '')
       console.log('called')
       setInterval(() => {}, 1000)`,
    )
    await once(host.stdout, 'data')
    const { pid } = await waitUntil(() => listWarmProcesses(host.pid)[0])
    host.kill('SIGKILL')
    await waitUntil(() => !isProcessAlive(pid))
    expect(project.readFile('runs')).toBe('..')
  })
})

test("an exiting warm process does not write into a later hook's pipes", () => {
  const project = createProject({ 'h.js': "JSON.parse(require('fs').readFileSync(0)); process.exit(2)" })
  const runner = project.createRunner({ preToolUse: ['node h.js'] })
  const records = Array.from({ length: 150 }, () => runner.runPreToolUse('bash', '{}').hooks[0])
  expect(new Set(records.map(({ status }) => status))).toEqual(new Set(['denied']))

  // The calls must be back to back, so some precede their warm process's readiness and start cold.
  const warmStartCount = records.filter(({ startMode }) => startMode === 'warm').length
  expect(warmStartCount).toBeGreaterThanOrEqual(30)
})
