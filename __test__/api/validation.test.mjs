// Validation of inline configs, arguments and options.
import { expect, test } from 'vitest'
import { HookRunner } from '../support/package.mjs'
import { createProject } from '../support/project.mjs'

test('events may be at the top level or under `hooks`, in any case convention', () => {
  const configs = [{ hooks: { preToolUse: ['exit 2'] } }, { PreToolUse: ['exit 2'] }, { on_pre_tool: 'exit 2' }]
  for (const config of configs) {
    const runner = createProject().createRunner(config)
    expect(runner.runPreToolUse('bash', '').denied).toBe(true)
  }
})

test.each([
  [{ preToolUze: ['exit 2'] }, 'did you mean `PreToolUse`?'],
  [{ preToolUze: ['exit 2'], stop: [{ type: 'command', command: 'true' }] }, 'did you mean `PreToolUse`?'],
  [{ hook: { preToolUse: ['exit 2'] } }, 'did you mean `hooks`?'],
  [{ preToolUse: [{ comand: 'exit 2' }] }, 'did you mean `command`?'],
  [{ preToolUse: [{ command: 'x', matcher: /bash/ }] }, '`matcher` must be a string'],
  [{ preToolUse: [{ command: 'x', timeoutMs: NaN }] }, '`timeoutMs` must be a number above 0'],
  [{ preToolUse: [{ command: 'x', url: 'http://localhost' }] }, '`command` and `url` are mutually exclusive'],
  [{ preToolUse: [undefined] }, 'must be a command or an object'],
  [{ preToolUse: [{ handler: 'x' }] }, 'must be a function'],
  [['exit 2'], 'must be an object'],
])('the config %j throws HOOK_CONFIG', (config, expectedMessage) => {
  expect(() => new HookRunner(config)).toThrow(
    expect.objectContaining({ code: 'HOOK_CONFIG', message: expect.stringContaining(expectedMessage) }),
  )
})

test('an invalid argument or option throws HOOK_ARGUMENT', async () => {
  const runner = createProject().createRunner({ preToolUse: ['true'] })
  const circularObject = {}
  circularObject.self = circularObject
  const cases = [
    [() => runner.runPreToolUse(), 'must be a string'],
    [() => runner.runPreToolUse('bash', circularObject), 'JSON'],
    [() => runner.runPreToolUse('bash', '', { turnNumber: '1' }), 'turnNumber'],
    [() => runner.runPostToolUse('a', '', '', { sessionId: 's' }), 'isError'],
    [() => runner.wrapTool('a', String, { onask: String }), 'onAsk'],
    [() => runner.run('Stopp'), 'did you mean `Stop`?'],
    [() => new HookRunner({}, { onfailure: 'deny' }), 'onFailure'],
    [() => new HookRunner({}, { warm: 'no' }), '`warm`'],
    [() => new HookRunner({}, { builtins: { 'turn-stat': false } }), 'turn-stats'],
  ]
  for (const [invalidCall, expectedMessage] of cases) {
    expect(invalidCall).toThrow(
      expect.objectContaining({ code: 'HOOK_ARGUMENT', message: expect.stringContaining(expectedMessage) }),
    )
  }
  await expect(runner.runAsync('Stopp')).rejects.toMatchObject({ code: 'HOOK_ARGUMENT' })
})
