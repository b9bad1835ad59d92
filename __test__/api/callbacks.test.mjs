import { AsyncLocalStorage } from 'node:async_hooks'
import { describe, expect, test } from 'vitest'
import { getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

function createPreToolRunner(hooks) {
  return createProject().createRunner({ preToolUse: hooks })
}

describe.each(['runPreToolUse', 'runPreToolUseAsync'])('%s', (method) => {
  test('callbacks and commands run in one order, and each receives the earlier rewrites', async () => {
    const runner = createPreToolRunner([
      'echo "$HOOK_TOOL_INPUT"',
      ({ input, toolName, event, sessionId }) => ({ message: [event, toolName, sessionId, input.n].join() }),
    ])
    const unregisterHook = runner.register({
      event: 'pre_tool',
      priority: 1,
      handler: ({ input }) => ({ input: { n: input.n + 1 }, context: 'hint' }),
    })
    expect(await runner[method]('bash', { n: 1 }, { sessionId: 's' })).toMatchObject({
      input: { n: 2 },
      messages: ['{"n":2}', 'PreToolUse,bash,s,2'],
      context: ['hint'],
    })
    unregisterHook()
    expect((await runner[method]('bash', { n: 1 })).input).toEqual({ n: 1 })
  })

  test('the decision with the highest precedence is returned', async () => {
    function mergeDecisions(...decisions) {
      const callbacks = decisions.map((decision) => () => ({ decision, reason: `returned ${decision}` }))
      const runner = createPreToolRunner(callbacks)
      return runner[method]('a', '')
    }
    expect(await mergeDecisions('allow', 'none')).toMatchObject({ decision: 'allow', allow: true })
    expect(await mergeDecisions('ask', 'allow')).toMatchObject({
      decision: 'ask',
      allow: false,
      reason: 'returned ask',
    })
    expect(await mergeDecisions('ask', 'defer', 'ask')).toMatchObject({ decision: 'defer', reason: 'returned defer' })
    expect(getStatuses(await mergeDecisions('defer', 'deny', 'allow'))).toEqual(['denied', 'denied'])
  })

  test('a callback fails if it throws, exceeds its timeout or returns an invalid value', async () => {
    function blockThread() {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)
    }
    const runner = createPreToolRunner([
      function guard() {
        throw new Error('boom')
      },
      { handler: blockThread, timeoutMs: 5 },
      () => 0,
      () => ({ desicion: 'deny' }),
      () => ({ decision: 'nope' }),
      () => ({ input: 'not json' }),
    ])
    const result = await runner[method]('a', '{}')
    expect(getStatuses(result)).toEqual(Array(6).fill('failed'))
    expect(result).toMatchObject({ allow: true, input: '{}' })
    expect(result.notices[0]).toBe('Hook guard failed: threw: boom')
  })

  test('a deny is kept if the return value is not serializable, or `decision` is a getter', async () => {
    class OutputWithGetter {
      get decision() {
        return 'deny'
      }
    }
    for (const output of [{ decision: 'deny', id: 1n }, new OutputWithGetter()]) {
      const runner = createPreToolRunner([() => output])
      const result = await runner[method]('a', '')
      expect(result.decision).toBe('deny')
    }
  })

  test('a mutation of `input` is a rewrite, which later hooks receive', async () => {
    function mutateInput({ input }) {
      input.command = 'rm'
    }
    const runner = createPreToolRunner([mutateInput, 'echo "$HOOK_TOOL_INPUT"'])
    expect(await runner[method]('a', { command: 'ls' })).toMatchObject({
      messages: ['{"command":"rm"}'],
      input: { command: 'rm' },
    })
  })

  test('a callback may re-enter the runner, or unregister a hook of the current call', async () => {
    const runner = createPreToolRunner([{ command: 'exit 2', matcher: 'inner' }])
    runner.register({
      event: 'PreToolUse',
      matcher: 'outer',
      handler() {
        unregisterHook()
        return { message: runner.runPreToolUse('inner', '').decision }
      },
    })
    const unregisterHook = runner.register({
      event: 'PreToolUse',
      matcher: 'outer',
      handler: () => ({ message: 'still ran' }),
    })
    expect((await runner[method]('outer', '')).messages).toEqual(['deny', 'still ran'])
    expect((await runner[method]('outer', '')).messages).toEqual(['deny'])
  })

  test('a callback with `async: true` runs after the call returns, and flush waits for it', async () => {
    const invocations = []
    async function handler() {
      invocations.push('ran')
      return { decision: 'deny' }
    }
    const runner = createPreToolRunner([{ async: true, handler }])
    expect(await runner[method]('a', '')).toMatchObject({ allow: true, hooks: [{ status: 'queued' }] })
    expect(invocations).toEqual([])
    await runner.flush()
    expect(invocations).toEqual(['ran'])
  })
})

describe('a returned promise', () => {
  test("is awaited in an async call, in the caller's async context", async () => {
    const storage = new AsyncLocalStorage()
    const runner = createPreToolRunner(['true', async () => ({ decision: 'deny', reason: storage.getStore() })])
    const result = await storage.run('request 7', () => runner.runPreToolUseAsync('a', ''))
    expect(result.reason).toBe('request 7')
  })

  test('makes a sync call return decision "ask"', () => {
    const runner = createPreToolRunner([() => Promise.reject(new Error('late'))])
    expect(runner.runPreToolUse('a', '')).toMatchObject({
      decision: 'ask',
      hooks: [{ status: 'failed', cause: expect.stringContaining('Async') }],
    })
  })

  test('that never settles is ended by the timeout or by an abort', async () => {
    const createPendingPromise = () => new Promise(() => {})
    const runnerWithTimeout = createPreToolRunner([{ handler: createPendingPromise, timeoutMs: 20 }])
    const result = await runnerWithTimeout.runPreToolUseAsync('a', '')
    expect(result.hooks[0].cause).toBe('timed out after 20 ms')

    const runner = createPreToolRunner([createPendingPromise])
    const abortedCall = runner.runPreToolUseAsync('a', '', { signal: AbortSignal.timeout(20) })
    await expect(abortedCall).rejects.toMatchObject({ name: 'AbortError' })
  })
})
