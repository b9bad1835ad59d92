// Jest runs each test file in a separate realm, with a copy of `process`.
const { HookRunner } = require('../..')

const runner = new HookRunner({ preToolUse: ['echo "[$SET_IN_JEST]"'], postToolUse: [() => ({ output: 'masked' })] })
afterAll(() => runner.close())

test("results, promises and rewrites belong to the test's realm", async () => {
  const pendingCall = runner.runPostToolUseAsync('bash', { a: 1 }, 'secret')
  expect(pendingCall).toBeInstanceOf(Promise)
  const result = await pendingCall
  expect(result).toBeInstanceOf(Object)
  expect(result.hooks).toBeInstanceOf(Array)
  expect(result.input).toStrictEqual({ a: 1 })
  expect(result.output).toBe('masked')
  expect(result.messages).toStrictEqual([])
  expect(runner.list()).toBeInstanceOf(Array)
})

test("errors belong to the test's realm", async () => {
  expect(() => new HookRunner({ preToolUze: [] })).toThrow(Error)
  expect(() => new HookRunner({}, { warm: 1 })).toThrow(TypeError)
  await expect(runner.runPreToolUseAsync('bash', '', { signal: AbortSignal.abort() })).rejects.toBeInstanceOf(Error)
})

test('a hook receives each change to process.env', () => {
  for (const value of ['a', 'b', 'c']) {
    process.env.SET_IN_JEST = value
    expect(runner.runPreToolUse('bash', '').messages).toEqual([`[${value}]`])
  }
  expect(Object.keys(process.env).filter((name) => name.includes('hook-runner'))).toEqual([])
})
