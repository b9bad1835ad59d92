// The rules for events, matchers, rewrites and config keys that hold in every dialect.
import { describe, expect, test } from 'vitest'
import { buildClaudeConfig, buildHandler, buildSpecificOutputCommand, createClaudeRunner } from '../support/claude.mjs'
import { createDialectRunner, DIALECTS } from '../support/dialects.mjs'
import { buildPrintCommand, getDecision, getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const EXEC_TOOLS = { tools: { exec: { as: 'Bash', fields: { cmd: 'command' } } } }

describe.each(DIALECTS)('%s', (dialect) => {
  const createGuardRunner = (fields) => createDialectRunner(dialect, 'PreToolUse', { command: 'exit 2', ...fields })

  test('a matcher accepts a tool name in any case convention', () => {
    const runner = createGuardRunner({ matcher: 'Bash|send_mail' })
    const decisions = ['bash', 'BASH', 'SendMail', 'bashful'].map((toolName) => getDecision(runner, toolName))
    expect(decisions).toEqual(['deny', 'deny', 'deny', 'none'])
  })

  test('a permission rule as a matcher is read as `if`', () => {
    const runner = createGuardRunner({ matcher: 'Bash(git add *)|Edit(*.ts)' })
    expect(runner.runPreToolUse('bash', { command: 'git add .' }).decision).toBe('deny')
    expect(runner.runPreToolUse('bash', { command: 'ls' }).decision).toBe('none')
    expect(runner.runPreToolUse('write_file', { path: 'a.ts' }).decision).toBe('deny')
    expect(runner.runPreToolUse('read_file', { path: 'a.ts' }).decision).toBe('none')
  })

  test('`timeoutMs` is honored', () => {
    const result = createGuardRunner({ command: 'sleep 5', timeoutMs: 50 }).runPreToolUse('bash', {})
    expect(result.notices.join()).toContain('timed out after 50 ms')
  })

  test('a key that the action does not use is an error', () => {
    expect(() => createGuardRunner({ retries: 1 })).toThrow('`retries` applies only to a webhook')
    const webhook = { url: 'http://127.0.0.1', args: ['a'] }
    expect(() => createDialectRunner(dialect, 'PreToolUse', webhook)).toThrow('`args` applies only to a command')
    expect(() => createGuardRunner({ replacesOutput: true, async: true })).toThrow('cannot have `replacesOutput`')
  })

  test.each(['Stop', 'PreCompact'])('exit code 2 on %s blocks only for SKILL.md and Claude Code', async (event) => {
    const runner = createDialectRunner(dialect, event, { command: 'echo tests fail >&2; exit 2' })
    const expected = ['skill', 'claude'].includes(dialect) ? { allow: false, reason: 'tests fail' } : { allow: true }
    expect(runner.run(event, {})).toMatchObject(expected)
    expect(await runner.runAsync(event, {})).toMatchObject(expected)
  })
})

test('a SKILL.md hook follows the special rules of an event', () => {
  const runner = createProject().createRunner({
    configChange: ['exit 2'],
    postToolBatch: ['echo no >&2; exit 2'],
    postToolUse: [{ command: 'echo deny: no', json: true }],
  })
  expect(runner.run('ConfigChange', { source: 'policy_settings' }).allow).toBe(true)
  expect(runner.run('PostToolBatch', {})).toMatchObject({ allow: false, notices: ['no'] })
  expect(runner.runPostToolUse('bash', {}, 'out').context).toEqual([])
})

test.each([
  ['exec|[^a]zzz', 'exec', 'deny'],
  ['^(?!Bash$)', 'exec', 'none'],
  ['Web(Fetch|Search)', 'web_search', 'deny'],
])('the regex %s gives the tool %s the decision %s', (matcher, toolName, expected) => {
  expect(getDecision(createClaudeRunner('PreToolUse', ['exit 2'], matcher, EXEC_TOOLS), toolName)).toBe(expected)
})

test('one handler under two permission rules runs for each', () => {
  const groups = ['Bash(git add *)', 'Bash(rm *)'].map((matcher) => ({ matcher, hooks: [buildHandler('exit 2')] }))
  const runner = createProject().createRunner({ hooks: { PreToolUse: groups } })
  expect(runner.runPreToolUse('bash', { command: 'rm a' }).decision).toBe('deny')
})

test.each([
  ['exec', { cmd: 'ls' }, 'command'],
  ['bash', 'ls', 'command'],
  ['read_file', { path: 'a' }, 'file_path'],
])('a rewrite of %s that drops a required field denies', (toolName, input, field) => {
  const command = buildSpecificOutputCommand('PreToolUse', { updatedInput: { other: 1 } })
  const result = createClaudeRunner('PreToolUse', [command], undefined, EXEC_TOOLS).runPreToolUse(toolName, input)
  expect(result).toMatchObject({ decision: 'deny', input, reason: expect.stringContaining(`\`${field}\``) })
})

test.each([{ replacesOutput: true }, { onFailure: 'deny' }])('%j makes a post-tool script synchronous', (fields) => {
  const command = buildPrintCommand({ result: 'modify', modified_content: 'new' })
  const runner = createDialectRunner('atomcode-toml', 'PostToolUse', { command, ...fields })
  expect(getStatuses(runner.runPostToolUse('bash', {}, 'old'))).toEqual(['modified'])
})

describe.each([
  ['a `permissions` key', { permissions: {} }],
  ['a Claude Code entry', buildClaudeConfig('Stop', ['true'])],
  ['a `hooks` key', { hooks: {} }],
])('beside %s', (_description, otherKeys) => {
  const createRunner = (config) => createProject().createRunner({ ...otherKeys, ...config })

  test.each([
    { preToolUse: 'exit 2' },
    { preToolUse: { command: 'exit 2' } },
    { preToolUse: () => false },
    { 'preToolUse, stop': ['exit 2'] },
    { guard: { event: 'pre_tool_use', command: 'exit 2' } },
  ])('%j denies', (config) => {
    expect(getDecision(createRunner(config))).toBe('deny')
  })

  test.each([
    { preToolUze: 'exit 2' },
    { hook: { preToolUse: ['exit 2'] } },
    { webhooks: [{ trigger: 'pre_tool', url: 'http://127.0.0.1' }] },
    { preToolUse: [{ command: 'exit 2', hooks: [] }] },
  ])('%j is an error', (config) => {
    expect(() => createRunner(config)).toThrow(/unknown|cannot be a hook/)
  })
})

test("a payload key does not replace the runner's key on stdin", () => {
  const runner = createProject().createRunner({ preToolUse: ['cat'] })
  const payload = { toolName: 'bash', input: { a: 1 }, session_id: 'forged', ToolInput: 'forged' }
  expect(runner.run('PreToolUse', payload).messages[0]).not.toContain('forged')
})
