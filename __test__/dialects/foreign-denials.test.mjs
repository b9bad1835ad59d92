// A denial counts in the format of any dialect, and echoed input never forges one.
import { describe, expect, test } from 'vitest'
import { createDialectRunner, DIALECTS } from '../support/dialects.mjs'
import { buildPrintCommand } from '../support/hooks.mjs'
import { MODES, runGuardInMode } from '../support/modes.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'

const DENIALS = [
  { decision: 'deny', reason: 'no' },
  { permissionDecision: 'deny', permissionDecisionReason: 'no' },
  { hookSpecificOutput: { decision: { behavior: 'deny', message: 'no' } } },
  { action: 'block', reason: 'no' },
  { result: 'deny', message: 'no' },
  { permission: 'deny', user_message: 'no' },
]

describe.each(DIALECTS)('%s', (dialect) => {
  function runGuard(fields, input = {}) {
    return createDialectRunner(dialect, 'PreToolUse', fields).runPreToolUse('tool', input)
  }

  test('a command blocks with the denial of any dialect', () => {
    for (const command of [...DENIALS.map(buildPrintCommand), 'echo deny: no']) {
      expect(runGuard({ command }), command).toMatchObject({ decision: 'deny', reason: 'no' })
    }
    expect(runGuard({ command: buildPrintCommand({ permission: 'ask' }) }).decision).toBe('ask')
  })

  test.each([
    ['{"decision":"deny","reason":"line 1\nline 2"}', 'line 1 line 2'],
    ['{"reason":"a\tb","decision":"block"}', 'a b'],
    ['{"action": "block", "reason": "rm "a b" is {"bad"}"}', 'rm "a b" is {"bad"}'],
    ['{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"C:\\d"}}', 'C:\\d'],
  ])('the unescaped reason in %j does not lose the denial', (stdout, reason) => {
    expect(runGuard({ command: `printf %s '${stdout}'` })).toMatchObject({ decision: 'deny', reason })
  })

  test('a logger whose `echo` makes the input invalid does not block', () => {
    for (const reason of ['a\nb', 'C:\\"']) {
      const input = { action: 'block', reason }
      expect(runGuard({ command: `printf %b '${JSON.stringify(input)}'` }, input).decision).toBe('none')
    }
  })

  test('a webhook blocks with the denial of any dialect, at any status', async () => {
    const server = await startServer()
    const runner = createDialectRunner(dialect, 'PreToolUse', { url: server.url })
    for (const status of [200, 403]) {
      for (const body of [...DENIALS, 'deny: no']) {
        await server.setResponses({ status, body })
        expect(await runner.runPreToolUseAsync('tool', {})).toMatchObject({ decision: 'deny', reason: 'no' })
      }
    }
    await server.setResponses({ status: 403, body: { result: 'ok', message: 'text', decision: 'approve' } })
    expect(runner.runPreToolUse('tool', {})).toMatchObject({ decision: 'none', messages: [] })
  })

  test("a foreign approval or rewrite, or a linter's report, has no effect", () => {
    for (const output of [{ permission: 'allow', updated_input: { a: 1 } }, { ok: false }, [{ action: 'block' }]]) {
      expect(runGuard({ command: buildPrintCommand(output) })).toMatchObject({ decision: 'none', input: {} })
    }
  })

  test('a logger that prints the input does not block', () => {
    const input = { permission: 'deny', user: 'a' }
    expect(runGuard({ command: buildPrintCommand(input) }, input).decision).toBe('none')
  })

  test("invalid JSON denies only with onFailure: 'deny'", () => {
    const json = ['skill', 'auracode'].includes(dialect) ? { json: true } : {}
    for (const command of ["echo '{bad'", `echo log; echo '{"decision":"de'`]) {
      expect(runGuard({ command, ...json, onFailure: 'deny' }).reason).toContain('not valid JSON')
      expect(runGuard({ command, ...json }).decision).toBe('none')
    }
    expect(runGuard({ command: "echo '[info] {a}'", ...json, onFailure: 'deny' }).decision).toBe('none')
  })
})

describe.each(MODES)('%s', (mode) => {
  test('a denial counts unless it equals a value in the payload', async () => {
    const denial = { decision: 'deny', reason: 'no' }
    const project = createProject({ 'guard.js': "console.log(JSON.stringify({ reason: 'no', decision: 'deny' }))" })
    const getDecision = async (input) => (await runGuardInMode(mode, 'node guard.js', { project, input })).decision
    expect(await getDecision({ a: { ...denial, reason: 'other' } })).toBe('deny')
    expect(await getDecision({ a: [denial] })).toBe('none')
  })
})

test.each([
  ['echo $HOOK_TOOL_INPUT', { decision: 'deny', reason: 'a  b' }],
  ['echo "$HOOK_TOOL_INPUT_PARSED"', { action: 'block' }],
  ['echo "$HOOK_TOOL_INPUT"', 'deny: no'],
  ['echo "input: $HOOK_TOOL_INPUT"', { decision: 'deny' }],
  ['node -p "JSON.parse(process.env.HOOK_TOOL_INPUT).text"', { text: '{ "decision": "deny" }' }],
  ['cat', {}],
])('%s forges no denial from %j', (command, input) => {
  const runner = createProject().createRunner({ preToolUse: [command] })
  expect(runner.run('PreToolUse', { toolName: 'tool', input, decision: 'deny' }).decision).toBe('none')
})

describe.each(['runPreToolUse', 'runPreToolUseAsync'])('a callback in %s', (method) => {
  function runCallback(value) {
    const runner = createProject().createRunner({ preToolUse: [() => value] }, { onFailure: 'warn' })
    return runner[method]('tool', {})
  }

  test.each([false, { allow: false }, { allowed: false }, { denied: true }, ...DENIALS])(
    'denies with %j',
    async (value) => {
      expect(await runCallback(value)).toMatchObject({ decision: 'deny', notices: [] })
    },
  )

  test.each([true, { allow: true }, { denied: false }])('makes no decision with %j', async (value) => {
    expect(await runCallback(value)).toMatchObject({ decision: 'none', notices: [] })
  })
})
