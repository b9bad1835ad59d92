// The host process: resource exhaustion, exit, workers, signals and terminals.
import { expect, test } from 'vitest'
import { REQUIRE_STATEMENT } from '../support/package.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { isProcessAlive, runProcess } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'

const LONG_RUNNING_COMMAND = 'echo $$ >pid; sleep 120'
const WAIT_FOR_HOOK_START = "while (!require('fs').existsSync('pid')) await require('timers/promises').setTimeout(5);"

test('returns decision "ask" when spawning fails with EMFILE', async () => {
  const { stdout } = await createProject().runHost(
    `const runner = new HookRunner({ preToolUse: ['exit 0'] })
     process.stdout.write(runner.runPreToolUse('bash', '').decision)
     await runner.close()
     try { for (;;) require('fs').openSync('/dev/null') } catch {}
     process.stdout.write(' ' + runner.runPreToolUse('bash', '').decision)`,
    { shellSetup: 'ulimit -n 64' },
  )
  expect(stdout).toBe('none ask')
})

test('process.exit() during a call kills the hook', async () => {
  const project = createProject()
  const hostResult = await project.runHost(
    `new HookRunner({ preToolUse: ['${LONG_RUNNING_COMMAND}'] }).runPreToolUseAsync('a', '')
     ${WAIT_FOR_HOOK_START}
     process.exit(5)`,
  )
  expect(hostResult).toEqual({ stdout: '', stderr: '', code: 5 })
  expect(isProcessAlive(project.readFile('pid'))).toBe(false)
})

test.each(['runPreToolUse', 'runPreToolUseAsync'])(
  "terminating a worker during %s leaves no child process, and hooks receive the worker's env",
  async (method) => {
    const project = createProject({
      'worker.js': `${REQUIRE_STATEMENT}
        process.env.THREAD = 'worker'
        new HookRunner({ preToolUse: ['echo $THREAD >thread', '${LONG_RUNNING_COMMAND}'] }).${method}('a', '')`,
    })
    const hostResult = await project.runHost(
      `const worker = new (require('worker_threads').Worker)('./worker.js')
       ${WAIT_FOR_HOOK_START}
       await worker.terminate()
       console.log(require('child_process').spawnSync('pgrep', ['-P', process.pid]).stdout.toString())`,
    )
    expect(hostResult).toEqual({ stdout: '\n', stderr: '', code: 0 })
    expect(project.readFile('thread')).toBe('worker\n')
  },
)

test('the host exits without close(), has no signal listener, and prints no hook output', async () => {
  const hostResult = await createProject().runHost(
    `const runner = new HookRunner({ preToolUse: ['echo out; echo err >&2', 'node -e 0', { command: 'sleep 120', async: true }] })
     runner.runPreToolUse('a', '')
     await runner.runPreToolUseAsync('a', '')
     console.log(process.eventNames().filter((name) => String(name).startsWith('SIG')))`,
  )
  expect(hostResult).toEqual({ stdout: '[]\n', stderr: '', code: 0 })
})

test.runIf(IS_LINUX)(
  "loading the addon and running hooks leaves the host's signal dispositions unchanged",
  async () => {
    // `process.eventNames()` lists only JavaScript listeners. SigCgt and SigIgn are the kernel's masks of caught and ignored signals.
    const project = createProject({
      'host.js': `const readSignalMasks = () => require('fs').readFileSync('/proc/self/status', 'utf8').match(/^Sig(Cgt|Ign):.*/gm)
      const before = readSignalMasks()
      ${REQUIRE_STATEMENT}
      const runner = new HookRunner({ preToolUse: ['echo out', 'node -e 0', { command: 'sleep 120', timeoutMs: 50 }] })
      runner.runPreToolUse('a', '')
      runner.runPreToolUseAsync('a', '').then(({ hooks }) => {
        console.log(JSON.stringify({ before, after: readSignalMasks(), statuses: hooks.map(({ status }) => status) }))
      })`,
    })
    const { stdout, code } = await project.runNode(['host.js'])
    expect(code).toBe(0)
    const { before, after, statuses } = JSON.parse(stdout)
    expect(statuses).toEqual(['ok', 'ok', 'failed'])
    expect(before).toHaveLength(2)
    expect(after).toEqual(before)
  },
)

test("a guard that reads the host's terminal blocks the call instead of hanging", async () => {
  const project = createProject({
    'host.js': `${REQUIRE_STATEMENT}
      const guard = { command: 'read line </dev/tty', timeoutMs: 600000 }
      const result = new HookRunner({ preToolUse: [guard] }).runPreToolUse('a', '')
      require('fs').writeFileSync('reason', result.reason)`,
  })
  const ptyLauncher = 'import os, pty\nif not pty.fork()[0]: os.execvp("node", ["node", "host.js"])\nos.wait()'
  await runProcess('python3', ['-c', ptyLauncher], { cwd: project.cwd })
  expect(project.readFile('reason')).toMatch(/could not check.*terminal/)
})

test('runners nest to a depth of at most 4', () => {
  const project = createProject({
    'nest.js': `${REQUIRE_STATEMENT}
      const { messages, notices } = new HookRunner({ preToolUse: ['node nest.js'] }).runPreToolUse('a', '')
      console.log('>' + (notices[0] ?? messages[0]))`,
  })
  const { messages } = project.createRunner({ preToolUse: ['node nest.js'] }).runPreToolUse('a', '')
  expect(messages[0]).toMatch(/^>>>>Hook .* only 4 deep/)
})
