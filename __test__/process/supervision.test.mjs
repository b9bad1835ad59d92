// Pipes, timeouts, signals and output limits of hook processes, in every mode.
import { execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { describe, expect, test } from 'vitest'
import { MODES, runGuardInMode } from '../support/modes.mjs'
import { INLINE_PYTHON_START_MODE } from '../support/platform.mjs'
import { isProcessAlive } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'

function readRecordedPids(project) {
  return project.readFile('pids').trim().split(/\s+/)
}

describe.each(MODES)('%s', (mode) => {
  const runGuard = (hook, options) => runGuardInMode(mode, hook, options)

  test('stdin is closed after the payload', async () => {
    const { messages } = await runGuard('cat >/dev/null; echo done')
    expect(messages).toEqual(['done'])
  })

  test('a hook may exit without reading a large payload', async () => {
    const input = 'x'.repeat(5_000_000)
    // A single shell builtin is sent no stdin.
    expect(await runGuard('exit 2', { input })).toMatchObject({ decision: 'deny', notices: [] })
    expect(await runGuard('exit 0', { input })).toMatchObject({ decision: 'none', notices: [] })
    const stdinHook = { command: 'true; exit 0', readsStdin: true }
    expect(await runGuard(stdinHook, { input })).toMatchObject({ decision: 'none', notices: [] })
  })

  test.each([
    [0, 'none'],
    [2, 'deny'],
  ])('exit code %d is kept when writing the payload fails with EPIPE', async (exitCode, decision) => {
    // The first byte shows that the payload is being written. The hook then closes stdin and outlives the failed write.
    const command = `head -c 1; exec <&-; sleep 0.1; exit ${exitCode}`
    const result = await runGuard({ command, readsStdin: true }, { input: 'x'.repeat(5_000_000) })
    expect(result).toMatchObject({ decision, notices: [], hooks: [{ exitCode }] })
    expect(result.messages[0]).toBe('{')
  })

  test('a background job keeps running after its hook exits', async () => {
    const project = createProject()
    const result = await runGuard('sleep 120 & echo $! >>pids; echo started', { project })
    expect(result.messages).toEqual(['started'])
    const pids = readRecordedPids(project)
    expect(pids.every(isProcessAlive)).toBe(true)
    for (const pid of pids) process.kill(pid)
  })

  test.each([
    "trap '' TERM; sleep 30 & echo $$ $! >>pids; wait",
    'echo $$ >>pids; kill -STOP $$',
    `node -e "const child = child_process.spawn('sleep', ['30'], { detached: process.platform === 'linux' }); fs.appendFileSync('pids', child.pid + ' ')"`,
  ])('a timeout kills the process tree: %s', async (command) => {
    const project = createProject()
    const result = await runGuard({ command, timeoutMs: 1000 }, { project })
    expect(result).toMatchObject({ allow: true, hooks: [{ status: 'failed', cause: 'timed out after 1000 ms' }] })
    await waitUntil(() => !readRecordedPids(project).some(isProcessAlive))
  })

  test('the cause names the signal that killed the hook', async () => {
    const { hooks } = await runGuard('kill -KILL $$')
    expect(hooks[0]).toMatchObject({ status: 'failed', cause: 'was killed by SIGKILL' })
  })

  test("exit statuses of hooks and of the host's child processes are both collected", async () => {
    execSync('true')
    const childExit = once(spawn('sh', ['-c', 'exit 7']), 'exit')
    const { hooks } = await runGuard({ command: 'sleep 0.05; exit 2', timeoutMs: 20_000 })
    expect(hooks[0].status).toBe('denied')
    const [exitCode] = await childExit
    expect(exitCode).toBe(7)
  })

  test('multi-byte characters that span read boundaries are decoded', async () => {
    const { messages } = await runGuard(`python3 -c "import sys; sys.stdout.buffer.write('中'.encode() * 100000)"`, {
      startMode: INLINE_PYTHON_START_MODE,
    })
    expect(messages[0] === '中'.repeat(100_000)).toBe(true)
  })

  test.each([
    // `yes` is started directly and is not an interpreter.
    ['yes', 'cold'],
    ['yes >&2', 'warm'],
    [`node -e "for (;;) fs.writeSync(1, 'y'.repeat(65536))"`, 'warm'],
  ])('%s returns decision "ask" at the output limit', async (command, startMode) => {
    const result = await runGuard(command, { startMode })
    expect(result.decision).toBe('ask')
    expect(result.hooks[0]).toMatchObject({ status: 'unchecked', cause: 'exceeded the output limit of 16 MiB' })
    expect(result.messages.join('').length).toBeLessThan(100_000)
  })

  test('exit code 2 denies even if the output limit was exceeded', async () => {
    const result = await runGuard(`python3 -c "import os; os.write(1, bytes(2 ** 24 + 1)); os._exit(2)"`, {
      startMode: INLINE_PYTHON_START_MODE,
    })
    expect(result.decision).toBe('deny')
  })

  test.each([
    'head -c 100000000 /dev/zero; sleep 0.1; exit 2',
    `head -c 20000000 /dev/zero; echo; echo '{"result":"deny"}'`,
    `node -e "fs.writeSync(1, Buffer.alloc(4e7, 'x')); setTimeout(process.exit, 100, 2)"`,
    `node -e "fs.writeSync(1, Buffer.alloc(4e7, 'x')); console.log('\\n' + JSON.stringify({ result: 'deny' }))"`,
  ])('a deny that follows oversized output applies: %s', async (command) => {
    const result = await runGuard({ command, json: true })
    expect(result.decision).toBe('deny')
  })

  test.each([
    `node -e "console.log('{\\"result\\":\\"deny\\"}'); fs.writeFileSync('/dev/stdout', 'done')"`,
    `true && node -e "console.log(JSON.stringify({ result: 'deny', message: 'x'.repeat(300000) })); process.exit()"`,
  ])('a deny on stdout is not truncated: %s', async (command) => {
    const result = await runGuard({ command, json: true })
    expect(result.decision).toBe('deny')
  })
})
