// Batched webhooks and their spool.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { waitUntil } from '../support/wait.mjs'
import { WEBHOOK_OPTIONS, WEBHOOK_SECRET, buildWebhookToml } from '../support/webhooks.mjs'

/** The flush timer never fires during a test. */
const LONG_INTERVAL_TOML = 'trigger = "post_tool"\nflush_interval_ms = 600000'

/** Starts a collector, and creates a project whose `a.toml` has one batched webhook with `extraToml`. */
async function setUpBatchedWebhook(extraToml) {
  const server = await startServer()
  const project = createProject({
    'a.toml': buildWebhookToml('async_webhooks', server.url, `retries = 0\n${extraToml}`),
  })
  return {
    server,
    project,
    createRunner: () => project.createRunnerFromFile('a.toml', WEBHOOK_OPTIONS),
    runHost: (source) => project.runHost(`const runner = HookRunner.fromFile('a.toml'); ${source}`, WEBHOOK_OPTIONS),
  }
}

function listSpoolFiles(project) {
  const entries = fs.readdirSync(path.join(project.stateDir, 'spool'), { recursive: true, withFileTypes: true })
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name))
}

/** Lists the tool outputs of the events that the collector accepted. */
async function listDeliveredOutputs(server) {
  const events = await server.listAcceptedEvents()
  return events.map(({ context }) => context.result)
}

function sendOutputs(runner, outputs) {
  return outputs.map((output) => runner.runPostToolUse('bash', '{}', output))
}

test('full batches are sent in order, and the remainder on flush', async () => {
  const { server, project, createRunner } = await setUpBatchedWebhook(`${LONG_INTERVAL_TOML}\nbatch_size = 2`)
  const runner = createRunner()
  const outputs = ['a', 'b', 'c', 'd', 'e']
  const [firstResult] = sendOutputs(runner, outputs)
  expect(getStatuses(firstResult)).toEqual(['queued'])

  await waitUntil(async () => (await listDeliveredOutputs(server)).length === 4)
  for (const file of listSpoolFiles(project)) {
    expect(fs.statSync(file).mode & 0o777).toBe(0o600)
    expect(fs.readFileSync(file, 'utf8')).not.toContain(WEBHOOK_SECRET)
  }

  await runner.flush()
  const requests = await server.listRequests()
  expect(await listDeliveredOutputs(server)).toEqual(outputs)
  expect(requests.map(({ headers }) => headers['x-atomcode-batch-size'])).toEqual(['2', '2', '1'])
  expect(requests[0].body.events[0]).toEqual({
    id: expect.any(String),
    event: 'post_tool_execution',
    hook_name: '审计',
    trigger: 'post_tool',
    context: expect.objectContaining({ tool_name: 'bash', tool_args: '{}', result: 'a', success: true }),
    timestamp_ms: expect.any(Number),
  })
  expect(listSpoolFiles(project).map((file) => path.basename(file))).toEqual(['send.lock'])
})

test('the timer sends a partial batch, and a webhook without `trigger` receives every event', async () => {
  const { server, createRunner } = await setUpBatchedWebhook('flush_interval_ms = 20')
  const runner = createRunner()
  runner.runPreToolUse('a', '')
  runner.run('Stop')
  await waitUntil(async () => (await server.listAcceptedEvents()).length === 3)
  const events = await server.listAcceptedEvents()
  expect(events.map(({ event }) => event)).toEqual(['on_tool_call_start', 'pre_tool_execution', 'on_stop'])
})

test('an outage is reported and retried, and a permanently rejected batch does not block later ones', async () => {
  const { server, project, createRunner } = await setUpBatchedWebhook(
    'trigger = "post_tool"\nflush_interval_ms = 20\nbatch_size = 1',
  )
  await server.setResponses({ status: 503 }, { status: 401 }, { status: 422 }, {})
  const runner = createRunner()
  const results = sendOutputs(runner, ['invalid-event', 'a', 'b'])
  await waitUntil(async () => (await listDeliveredOutputs(server)).length === 2)
  results.push(runner.run('Stop'))

  const notices = results.flatMap((result) => result.notices)
  expect(notices).toEqual([
    expect.stringContaining('stay in the spool'),
    expect.stringContaining('moved 1 rejected event to'),
  ])
  const rejectedFile = listSpoolFiles(project).find((file) => file.endsWith('rejected.jsonl'))
  expect(fs.readFileSync(rejectedFile, 'utf8')).toContain('invalid-event')
})

test.each(['', 'process.exit()'])('pending events are sent when the host exits: %s', async (exitStatement) => {
  const { server, runHost } = await setUpBatchedWebhook(LONG_INTERVAL_TOML)
  await runHost(`runner.runPostToolUse('a', '', 'last'); ${exitStatement}`)
  expect(await listDeliveredOutputs(server)).toEqual(['last'])
})

test("an unresponsive collector does not block the host's exit, and the next runner sends the events", async () => {
  const { server, createRunner, runHost } = await setUpBatchedWebhook(`${LONG_INTERVAL_TOML}\ntimeout_secs = 600`)
  await server.setResponses({ fault: 'hang' })
  const { code } = await runHost("runner.runPostToolUse('a', '', 'kept')")
  expect(code).toBe(0)

  await server.setResponses({})
  createRunner()
  const firstOutput = await waitUntil(async () => (await listDeliveredOutputs(server))[0])
  expect(firstOutput).toBe('kept')
})

test('10,000 events from four processes are delivered in order after an outage and SIGKILL', async () => {
  const { server, createRunner, runHost } = await setUpBatchedWebhook(
    'trigger = "post_tool"\nbatch_size = 50\nflush_interval_ms = 10',
  )
  await server.setResponses(...Array(20).fill({}), { status: 503 })
  const writerNames = ['a', 'b', 'c', 'd']
  function runWriter(name) {
    return runHost(`for (let index = 0; index < 2500; index++) runner.runPostToolUse('a', '', '${name} ' + index)
      process.kill(process.pid, 'SIGKILL')`)
  }
  const exits = await Promise.all(writerNames.map(runWriter))
  expect(exits.map(({ code }) => code)).toEqual(Array(4).fill('SIGKILL'))

  await server.setResponses({})
  await Promise.all([createRunner().flush(), runHost('await runner.flush()')])

  // Delivery is at least once, so duplicates are removed first.
  const distinctOutputs = [...new Set(await listDeliveredOutputs(server))]
  const events = await server.listAcceptedEvents()
  expect(new Set(events.map(({ id }) => id)).size).toBe(10_000)
  for (const name of writerNames) {
    const expectedOutputs = Array.from({ length: 2500 }, (_, index) => `${name} ${index}`)
    expect(distinctOutputs.filter((output) => output.startsWith(name))).toEqual(expectedOutputs)
  }
})

test("one config file's events are never sent with another file's headers", async () => {
  const { server, project, runHost } = await setUpBatchedWebhook(LONG_INTERVAL_TOML)
  await runHost("runner.runPostToolUse('a', '', 'first'); process.kill(process.pid, 'SIGKILL')")
  project.writeFile('other.toml', project.readFile('a.toml'))
  const otherRunner = project.createRunnerFromFile('other.toml', { env: { KEY: 'other' } })
  sendOutputs(otherRunner, ['second'])
  await otherRunner.flush()

  const [firstRequest] = await server.listRequests()
  expect(await listDeliveredOutputs(server)).toEqual(['second'])
  expect(firstRequest.headers['x-key']).toBe('other')
})

test('delivery continues after the state directory is deleted', async () => {
  const { server, project, createRunner } = await setUpBatchedWebhook(LONG_INTERVAL_TOML)
  const runner = createRunner()
  sendOutputs(runner, ['deleted'])
  fs.rmSync(project.stateDir, { recursive: true })
  sendOutputs(runner, ['later'])
  await runner.flush()
  expect(await listDeliveredOutputs(server)).toEqual(['later'])
})

test('an unwritable spool adds a notice and never denies the call', async () => {
  const { project } = await setUpBatchedWebhook('trigger = "pre_tool"')
  project.writeFile('~/state', 'a regular file instead of a directory')
  const runner = project.createRunnerFromFile('a.toml', { ...WEBHOOK_OPTIONS, onFailure: 'deny' })
  expect(runner.runPreToolUse('a', '')).toMatchObject({ allow: true, notices: [expect.stringContaining('dropped')] })
})

test('a success resets the backoff, so 800 events pass a collector that fails 3 of every 13 requests', async () => {
  const { server, createRunner } = await setUpBatchedWebhook('trigger = "post_tool"')
  const cycle = [...Array(10).fill({}), ...Array(3).fill({ status: 503 })]
  await server.setResponses(...Array(10).fill(cycle).flat(), {})
  const outputs = Array.from({ length: 800 }, (_, index) => `output ${index}`)
  const runner = createRunner()
  sendOutputs(runner, outputs)
  await runner.flush()
  expect(await listDeliveredOutputs(server)).toEqual(outputs)
})

test('a batch that gets status 413 is split, and only a single event is rejected', async () => {
  const { server, createRunner } = await setUpBatchedWebhook(`${LONG_INTERVAL_TOML}\nbatch_size = 50`)
  await server.setResponses({ maxEventCount: 3 })
  const runner = createRunner()
  const outputs = Array.from({ length: 49 }, (_, index) => `output ${index}`)
  sendOutputs(runner, outputs)
  await runner.flush()
  expect(await listDeliveredOutputs(server)).toEqual(outputs)
  expect(runner.run('Stop').notices).toEqual([])

  await server.setResponses({ status: 413 }, { status: 413 }, {})
  sendOutputs(runner, ['oversized', 'small'])
  await runner.flush()
  expect(await listDeliveredOutputs(server)).toEqual([...outputs, 'small'])
  expect(runner.run('Stop').notices).toEqual([expect.stringContaining('moved 1 rejected event')])
})

test.each([
  ['{', 'x'],
  ['0}', '7}'],
  ['  0}', '999}'],
  ['}\n', '} '],
])('the events of a segment are sent after %j in its header becomes %j', async (original, replacement) => {
  const { server, project, createRunner, runHost } = await setUpBatchedWebhook(LONG_INTERVAL_TOML)
  await runHost(
    "for (const output of 'ab') runner.runPostToolUse('a', '', output); process.kill(process.pid, 'SIGKILL')",
  )
  const segment = listSpoolFiles(project).find((file) => file.endsWith('.events'))
  fs.writeFileSync(segment, fs.readFileSync(segment, 'utf8').replace(original, replacement))
  await createRunner().flush()
  expect(await listDeliveredOutputs(server)).toEqual(['a', 'b'])
})
