// Synchronous webhooks: responses, retries and connections.
import { describe, expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { waitUntil } from '../support/wait.mjs'
import { WEBHOOK_SECRET } from '../support/webhooks.mjs'

describe.each(['runPreToolUse', 'runPreToolUseAsync'])('%s', (method) => {
  /** Calls one PreToolUse webhook, and asserts that its credentials appear in no result, listing or log. */
  async function callWebhook(responses, entryFields) {
    const server = await startServer()
    await server.setResponses(...responses)
    const runner = createProject().createRunner({
      preToolUse: [{ url: `${server.url}/${WEBHOOK_SECRET}`, headers: { 'X-Key': WEBHOOK_SECRET }, ...entryFields }],
    })
    const result = await runner[method]('bash', { a: 1 })
    expect(JSON.stringify([result, runner.list(), runner.log()])).not.toContain(WEBHOOK_SECRET)
    return { result, runner, server, requests: await server.listRequests() }
  }

  test.each([
    [
      { result: 'deny', message: 'no' },
      { decision: 'deny', reason: 'no' },
    ],
    [
      { result: 'modify', modified_content: '{"a":2}' },
      { allow: true, input: { a: 2 } },
    ],
    [{ result: 'success', decision: 'deny' }, { decision: 'deny' }],
    [{ result: 'success' }, { allow: true, notices: [] }],
    ['thanks', { allow: true, notices: [] }],
    ['{"result": "de', { allow: true, hooks: [{ status: 'failed' }] }],
  ])('parses the response body %j', async (body, expected) => {
    const { result } = await callWebhook([{ body }])
    expect(result).toMatchObject(expected)
  })

  test('retries transient errors with one delivery id, and honors Retry-After', async () => {
    const responses = [
      { fault: 'drop' },
      { status: 503 },
      { status: 429, headers: { 'Retry-After': '1' } },
      { body: { result: 'deny' } },
    ]
    const { result, requests } = await callWebhook(responses, { retries: 3 })
    const deliveryIds = new Set(requests.map(({ headers }) => headers['x-hook-delivery-id']))
    expect(result.decision).toBe('deny')
    expect(deliveryIds.size).toBe(1)
    expect(requests[3].timestampMs - requests[2].timestampMs).toBeGreaterThanOrEqual(990)
  })

  test.each([
    [{ status: 500 }, 3, '500'],
    [{ status: 408 }, 3, '408'],
    [{ status: 400 }, 1, '400'],
    [{ status: 503, body: 'busy', fault: 'reset' }, 3, '503'],
    [{ status: 307, headers: { Location: '/elsewhere' } }, 1, '307'],
    [{ status: 503, headers: { 'Retry-After': '3600' } }, 1, '503'],
    [{ fault: 'hang' }, 1, 'timed out'],
  ])('%j fails after %d attempts', async (response, attemptCount, cause) => {
    const timeoutMs = response.fault === 'hang' ? 500 : 20_000
    const { result, requests } = await callWebhook([response], { timeoutMs })
    expect(result).toMatchObject({ allow: true, hooks: [{ status: 'failed', cause: expect.stringContaining(cause) }] })
    expect(requests).toHaveLength(attemptCount)
  })

  test.each([
    { status: 403 },
    { status: 503 },
    { encoding: 'gzip' },
    { encoding: 'deflate' },
    { encoding: 'br', status: 403 },
    { fault: 'stall' },
    { fault: 'stall', encoding: 'gzip' },
    { fault: 'stall', status: 500 },
    { fault: 'reset' },
    { fault: 'reset', headers: { 'Content-Length': '1000' } },
  ])('a deny with %j applies, without a retry or a timeout', async (response) => {
    const responses = [{ ...response, body: { result: 'deny', message: 'no' } }, {}]
    const { result, requests } = await callWebhook(responses, { timeoutMs: Infinity })
    expect(result).toMatchObject({ decision: 'deny', reason: 'no' })
    expect(requests).toHaveLength(1)
  })

  test.each([{ status: 403 }, { encoding: 'gzip' }, { fault: 'stall' }])(
    'a deny as text with %j applies',
    async (response) => {
      const { result } = await callWebhook([{ ...response, body: 'deny: no' }], { timeoutMs: Infinity })
      expect(result).toMatchObject({ decision: 'deny', reason: 'no' })
    },
  )

  test('an endless response returns decision "ask" after one attempt', async () => {
    const { result, requests } = await callWebhook([{ fault: 'endless' }], { timeoutMs: 20_000 })
    const cause = expect.stringContaining('output limit')
    expect(result).toMatchObject({ decision: 'ask', hooks: [{ status: 'unchecked', cause }] })
    expect(requests).toHaveLength(1)
  })

  test('an error response whose body stalls is retried', async () => {
    const responses = [{ status: 503, body: 'busy', fault: 'stall' }, { body: { result: 'deny' } }]
    const { result } = await callWebhook(responses, { timeoutMs: Infinity })
    expect(result.decision).toBe('deny')
  })

  test('a response that cannot be decoded blocks the call', async () => {
    const { result } = await callWebhook([{ encoding: 'zstd', body: { result: 'deny', message: 'no '.repeat(50) } }])
    expect(result.allow).toBe(false)
  })

  test('an idle connection that the server closed does not count as an attempt', async () => {
    const { runner, server } = await callWebhook([{ body: { result: 'deny' } }], { retries: 0 })
    for (let iteration = 0; iteration < 20; iteration++) {
      await server.closeConnections()
      expect((await runner[method]('bash', {})).decision).toBe('deny')
    }
  })

  test('reuses the connection', async () => {
    const { runner, server } = await callWebhook([{}])
    await runner[method]('bash', {})
    const [firstRequest, secondRequest] = await server.listRequests()
    expect(secondRequest.clientPort).toBe(firstRequest.clientPort)
  })

  test('an unreachable server denies with onFailure: deny', async () => {
    const server = await startServer()
    await server.stopServer()
    const runner = createProject().createRunner({ preToolUse: [{ url: server.url, onFailure: 'deny' }] })
    const result = await runner[method]('bash', {})
    expect(result).toMatchObject({ decision: 'deny', reason: expect.stringContaining('could not reach') })
  })
})

test('an abort does not wait for the response', async () => {
  const server = await startServer()
  await server.setResponses({ fault: 'hang' })
  const controller = new AbortController()
  const runner = createProject().createRunner({ preToolUse: [{ url: server.url, timeoutMs: Infinity }] })
  const pendingCall = runner.runPreToolUseAsync('a', '', controller)
  await waitUntil(async () => (await server.listRequests()).length > 0)
  controller.abort()
  await expect(pendingCall).rejects.toMatchObject({ name: 'AbortError' })
})

test.each(['127.0.0.1', 'localhost'])('EMFILE in a request to %s returns decision "ask"', async (host) => {
  const server = await startServer()
  await server.setResponses({ headers: { Connection: 'close' } })
  const { stdout } = await createProject().runHost(
    `const runner = new HookRunner({ preToolUse: [{ url: '${server.url.replace('127.0.0.1', host)}', retries: 0 }] })
     process.stdout.write(runner.runPreToolUse('bash', '').decision)
     try { for (;;) require('fs').openSync('/dev/null') } catch {}
     process.stdout.write(' ' + runner.runPreToolUse('bash', '').decision)`,
    { shellSetup: 'ulimit -n 64' },
  )
  expect(stdout).toBe('none ask')
})
