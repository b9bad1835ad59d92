import { expect, test } from 'vitest'
import { API_KEY } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

/** Wraps `execute` with a guard that returns `input.decision` and adds the call id, and a filter that masks `API_KEY`. */
function wrapWithHooks(execute, options) {
  const runner = createProject().createRunner({
    preToolUse: [
      ({ input, toolUseId }) => ({ decision: input.decision, reason: 'because', input: { ...input, id: toolUseId } }),
    ],
    postToolUse: [
      ({ output }) => ({ output: typeof output === 'string' ? output.replace(API_KEY, '***') : undefined }),
    ],
  })
  return runner.wrapTool('a', execute, options)
}

test("runs the tool with the rewritten input, and keeps the output's type", async () => {
  const stringTool = wrapWithHooks((input) => `${input.id} ${API_KEY}`)
  expect(await stringTool({}, { toolCallId: 'call-1' })).toBe('call-1 ***')

  const map = new Map()
  const mapTool = wrapWithHooks(() => map)
  expect(await mapTool({})).toBe(map)
})

test('a blocking decision throws before the tool runs, unless it is "ask" and onAsk returns true', async () => {
  async function callTool(decision, onAsk) {
    const tool = wrapWithHooks(() => 'ran', { onAsk })
    try {
      return await tool({ decision })
    } catch (error) {
      return `${error.code} ${error.reason}`
    }
  }
  const outcomes = await Promise.all([
    callTool('ask', async () => true),
    callTool('ask', () => false),
    callTool('ask'),
    callTool('deny', () => true),
    callTool('defer', () => true),
  ])
  expect(outcomes).toEqual(['ran', ...Array(4).fill('HOOK_DENIED because')])
})

test("filters also apply to the tool's error", async () => {
  const plainError = new Error('plain')
  const failingTool = wrapWithHooks(() => Promise.reject(plainError))
  await expect(failingTool({})).rejects.toBe(plainError)

  const leakingTool = wrapWithHooks(() => Promise.reject(new Error(`bad ${API_KEY}`)))
  const filteredError = await leakingTool({}).catch((error) => error)
  expect(filteredError.message).toBe('bad ***')
  expect(filteredError.stack).not.toContain(API_KEY)
})

test('a wrapped async generator is an async generator', async () => {
  const tool = wrapWithHooks(async function* () {
    yield* ['working', API_KEY]
  })
  const values = []
  for await (const value of tool({})) values.push(value)
  expect(values).toEqual(['working', '***'])
})
