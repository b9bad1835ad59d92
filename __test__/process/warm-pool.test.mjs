// When the pool starts processes, and how many.
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { listChildProcesses } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'
import { callUntilWarm, expectStartMode, waitForPoolRefill } from '../support/warm.mjs'

const listNodeProcesses = () =>
  listChildProcesses().filter(({ commandLine }) => commandLine.includes('hook-runner-warm'))

async function fireAndWait(runner, event) {
  await runner.runAsync(event, { prompt: 'text' })
  await runner.flush()
  await waitForPoolRefill()
}

test.each(['SessionStart', 'UserPromptSubmit'])('after %s, the first call of each hook starts warm', async (event) => {
  const project = createProject({
    'h.js': "require('fs').appendFileSync('runs', '.')",
    'h.py': 'open("runs", "a").write(".")',
  })
  const runner = project.createRunner({
    preToolUse: [{ matcher: 'Edit', command: 'node h.js "$HOOK_TOOL_NAME"' }, 'cd . && python3 h.py'],
    PostToolUse: [{ hooks: [{ type: 'command', command: 'node "$CLAUDE_PROJECT_DIR"/h.js' }] }],
  })
  await fireAndWait(runner, event)
  expect(project.hasFile('runs')).toBe(false)
  expectStartMode(runner.runPreToolUse('Edit', {}), 'warm')
  expectStartMode(runner.runPostToolUse('Edit', {}, ''), 'warm')
  expect(project.readFile('runs')).toBe('...')
})

test.runIf(IS_LINUX)('SessionStart starts nothing for an untrusted hook, or with `warm: false`', async () => {
  const project = createProject({
    'h.js': '',
    '.hooks.json': { hooks: { a: { event: 'pre_tool_use', command: 'node h.js' } } },
  })
  await fireAndWait(project.loadWithTrustList(), 'SessionStart')
  await fireAndWait(project.loadRunner({ warm: false }), 'SessionStart')
  expect(listNodeProcesses()).toEqual([])
  await fireAndWait(project.loadRunner(), 'SessionStart')
  expect(listNodeProcesses()).toHaveLength(1)
})

test.runIf(IS_LINUX)('close() right after SessionStart leaves no process', async () => {
  const runner = createProject({ 'h.js': '' }).createRunner({ preToolUse: ['node h.js'] })
  runner.run('SessionStart', {})
  await runner.close()
  await waitForPoolRefill()
  expect(listNodeProcesses()).toEqual([])
})

test('the pool grows to the number of parallel calls', async () => {
  const runner = createProject({ 'h.js': '' }).createRunner({ preToolUse: ['node h.js'] })
  const runInParallel = () => Promise.all([1, 2, 3, 4].map(() => runner.runPreToolUseAsync('bash', '{}')))
  await callUntilWarm(async () => ({ hooks: (await runInParallel()).flatMap(({ hooks }) => hooks) }))
})

test.runIf(IS_LINUX)('the pool stops starting processes that fail, although an earlier one is ready', async () => {
  const project = createProject({
    'h.mjs': "import './a.mjs'; import fs from 'fs'; if (process.env.HOOK_TOOL_NAME === 'remove') fs.rmSync('a.mjs')",
    'a.mjs': '',
  })
  const runner = project.createRunner({ preToolUse: ['node h.mjs'] })
  await Promise.all([1, 2, 3, 4].map(() => runner.runPreToolUseAsync('bash', '{}')))
  await waitUntil(() => listNodeProcesses().length > 1)
  await waitForPoolRefill()
  expectStartMode(runner.runPreToolUse('remove', '{}'), 'warm')
  await waitUntil(() => listNodeProcesses().length === 0)
})

test.runIf(IS_LINUX)('idle processes stay under 150 MB of private memory and use no CPU', async () => {
  const indices = [...Array(16).keys()]
  const project = createProject(
    Object.fromEntries(
      indices.flatMap((index) => [
        [`${index}.js`, ''],
        [`${index}.py`, ''],
      ]),
    ),
  )
  const runner = project.createRunner({
    preToolUse: indices.flatMap((index) => [`node ${index}.js`, `python3 ${index}.py`]),
  })
  await fireAndWait(runner, 'SessionStart')

  const pids = listChildProcesses()
    .filter(({ commandLine }) => commandLine.includes('bootstrap'))
    .map(({ pid }) => pid)
  const sumField = (file, pattern) =>
    pids
      .flatMap((pid) => [...fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').matchAll(pattern)])
      .reduce((sum, [, value]) => sum + Number(value), 0)
  const privateMegabytes = sumField('smaps_rollup', /^Private_\w+: +(\d+)/gm) / 1000
  expect(privateMegabytes).toBeGreaterThan(50)
  expect(privateMegabytes).toBeLessThan(150)

  await waitForPoolRefill()
  const runTime = sumField('schedstat', /^(\d+)/g)
  await waitForPoolRefill()
  expect(sumField('schedstat', /^(\d+)/g)).toBe(runTime)
})
