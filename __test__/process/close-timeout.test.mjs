// `close({ timeoutMs })` with background work that would never finish.
import { expect, test } from 'vitest'
import { isProcessAlive } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { waitUntil } from '../support/wait.mjs'
import { WEBHOOK_OPTIONS, buildWebhookToml } from '../support/webhooks.mjs'

const BACKGROUND_FIELDS = { async: true, timeoutMs: Infinity }

function createBatchRunner(server) {
  const extraToml = 'trigger = "pre_tool"\nflush_interval_ms = 600000\ntimeout_secs = 600'
  const project = createProject({ 'a.toml': buildWebhookToml('async_webhooks', server.url, extraToml) })
  return project.createRunnerFromFile('a.toml', WEBHOOK_OPTIONS)
}

test.each(['', "trap '' TERM;"])("a background hook's process tree has ended on return: %s", async (prefix) => {
  const project = createProject()
  const command = `${prefix} sleep 600 & echo $$ $! >pids; wait`
  const runner = project.createRunner({ preToolUse: [{ command, ...BACKGROUND_FIELDS }] })
  runner.runPreToolUse('a', '')
  const pids = await waitUntil(() => project.hasFile('pids') && project.readFile('pids').match(/\d+/g))
  await runner.close({ timeoutMs: 200 })
  expect(pids.filter(isProcessAlive)).toEqual([])
})

test('a timeout of 0 leaves no time to handle SIGTERM', async () => {
  const project = createProject()
  const command = "trap 'sleep 0.1; touch cleaned' TERM; touch started; sleep 600 & wait"
  const runner = project.createRunner({ preToolUse: [{ command, ...BACKGROUND_FIELDS }] })
  runner.runPreToolUse('a', '')
  await waitUntil(() => project.hasFile('started'))
  await runner.close({ timeoutMs: 0 })
  expect(project.hasFile('cleaned')).toBe(false)
})

test('work that finishes in time is not cancelled, and the runner stays usable after a timeout', async () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: [{ command: 'touch finished', ...BACKGROUND_FIELDS }] })
  await runner.close({ timeoutMs: 0 })
  runner.runPreToolUse('a', '')
  await runner.close({ timeoutMs: 600_000 })
  expect(project.hasFile('finished')).toBe(true)
})

test('a background callback is aborted, and does not keep batched events from being sent', async () => {
  const server = await startServer()
  const runner = createBatchRunner(server)
  let callbackSignal
  function handler({ signal }) {
    callbackSignal = signal
    return new Promise(() => {})
  }
  runner.register({ event: 'PreToolUse', handler, ...BACKGROUND_FIELDS })
  runner.runPreToolUse('a', '')
  await runner.close({ timeoutMs: 1000 })
  expect(callbackSignal.aborted).toBe(true)
  expect(await server.listAcceptedEvents()).toHaveLength(1)
})

test('events that an unresponsive collector did not accept stay in the spool', async () => {
  const server = await startServer()
  await server.setResponses({ fault: 'hang' })
  const runner = createBatchRunner(server)
  runner.runPreToolUse('a', '')
  await runner.close({ timeoutMs: 200 })
  await server.setResponses({})
  await runner.flush()
  expect(await server.listAcceptedEvents()).not.toEqual([])
})

test.each([{ timeoutMs: -1 }, { timeoutMs: NaN }, { timeoutMs: '5' }, { timeout: 5 }, 5])(
  'rejects the options %o',
  async (options) => {
    await expect(createProject().createRunner({}).close(options)).rejects.toThrow(TypeError)
  },
)
