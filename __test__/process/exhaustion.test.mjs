// A guard that runs out of processes, threads, memory or descriptors never passes.
import { describe, expect, test } from 'vitest'
import { MODES, runGuardInMode } from '../support/modes.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'

/** `RLIMIT_NPROC` counts all tasks of a user and exempts root, so these tests need root to become an unused user. */
const CAN_LIMIT_TASKS = IS_LINUX && process.getuid() === 0
const DENYING_GUARD = `node -e "fs.promises.readFile('/dev/null').then(() => process.exit(2))"`
let nextUserId = 100_000 + (process.pid % 10_000) * 100

/** Runs `source` with `runner` in scope, in a host that is limited to `taskLimit`, an expression over `threadCount`. */
async function runLimitedHost(config, options, taskLimit, source) {
  const { stdout, stderr } = await createProject().runHost(
    `const runner = new HookRunner(${JSON.stringify(config)}, { cwd: '/', ...${JSON.stringify(options)} })
     runner.run('Stop')
     const threadCount = require('fs').readdirSync('/proc/self/task').length
     require('child_process').execFileSync('prlimit', ['--pid', process.pid, '--nproc=' + (${taskLimit})])
     process.setuid(${nextUserId++})
     ${source}`,
  )
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

describe.runIf(CAN_LIMIT_TASKS).each(MODES)('%s', (mode) => {
  const method = mode.startsWith('async') ? 'runPreToolUseAsync' : 'runPreToolUse'
  const options = { warm: mode.endsWith('warm') }
  const printStatuses = (callCount) => `const statuses = []
    for (let index = 0; index < ${callCount}; index++) {
      const { hooks } = await runner.${method}('Bash', {})
      statuses.push(...hooks.map(({ status }) => status))
    }
    console.log(JSON.stringify(statuses))`

  test('none of 12 parallel Node guards passes with a limit of 40 tasks', async () => {
    const hooks = Array.from({ length: 12 }, (_, index) => ({ type: 'command', command: `${DENYING_GUARD} ${index}` }))
    const statuses = await runLimitedHost({ hooks: { PreToolUse: [{ hooks }] } }, options, 40, printStatuses(3))
    expect(statuses).toHaveLength(36)
    expect(statuses.filter((status) => status !== 'denied' && status !== 'unchecked')).toEqual([])
  })

  // Depending on the thread that it cannot start, Node aborts with or without a message, or waits forever.
  test.each([0, 1, 4, 6, 8])('a Node guard with %d spare tasks leaves the call unchecked', async (spareCount) => {
    const config = { preToolUse: [{ command: DENYING_GUARD, timeoutMs: 600_000 }] }
    expect(await runLimitedHost(config, options, `threadCount + ${spareCount}`, printStatuses(1))).toEqual([
      'unchecked',
    ])
  })

  test('the exit code of a shell that cannot fork is not a deny', async () => {
    const config = { preToolUse: ['sleep 1 | cat | cat | cat | cat'] }
    expect(await runLimitedHost(config, options, 'threadCount + 3', printStatuses(1))).toEqual(['unchecked'])
  })
})

describe.runIf(IS_LINUX).each(MODES)('%s', (mode) => {
  test.each([
    'ulimit -n 4; echo a | cat',
    'ulimit -n 12; node -e 0',
    'ulimit -n 12; node -e 0 || true',
    'ulimit -v 300000; node -e 0',
  ])('%s returns decision "ask"', async (command) => {
    const result = await runGuardInMode(mode, command)
    expect(result).toMatchObject({ decision: 'ask', reason: expect.stringContaining('ran out of') })
  })

  test.each([
    ['echo "Cannot fork this repository" >&2; exit 2', 'deny'],
    ['echo "$HOOK_TOOL_INPUT" >&2; exit 2', 'deny'],
    ['echo "$HOOK_TOOL_INPUT" >&2', 'none'],
    ['echo "$HOOK_TOOL_INPUT" >&2; exit 1', 'none'],
  ])('%s keeps its decision although stderr resembles such an error', async (command, decision) => {
    const result = await runGuardInMode(mode, command, { input: 'sh: 1: Cannot fork' })
    expect(result.decision).toBe(decision)
  })
})
