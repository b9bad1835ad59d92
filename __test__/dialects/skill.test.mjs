// SKILL.md's dialect, which is also the constructor's default.
import { describe, expect, test } from 'vitest'
import { buildPrintCommand, getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

describe('hook output', () => {
  test("messages have hook-runner.mjs's format, and the first deny skips the remaining hooks", () => {
    const runner = createProject().createRunner({
      preToolUse: [
        { name: 'warns', command: 'echo one; echo two >&2; exit 3' },
        { name: 'guard', command: 'echo three; echo four >&2; exit 2' },
        'echo never',
      ],
    })
    const result = runner.runPreToolUse('bash', '{}')
    expect(result).toMatchObject({ allow: false, allowed: false, denied: true, decision: 'deny', reason: 'four' })
    expect(result.messages).toEqual([
      'one',
      '[stderr] two',
      'Hook warning: warns (exit 3)',
      'three',
      '[stderr] four',
      'Hook denied: guard',
    ])
    expect(getStatuses(result)).toEqual(['failed', 'denied'])
    expect(result.notices).toEqual(['Hook warns failed: exited with code 3: two'])
  })

  test('exit code 2 in PostToolUse adds a warning, and the remaining hooks run', () => {
    const runner = createProject().createRunner({ postToolUse: ['exit 2', 'echo later'] })
    const result = runner.runPostToolUse('bash', '{}', 'out')
    expect(result).toMatchObject({ allow: true, messages: ['Hook warning: exit 2 (exit 2)', 'later'], output: 'out' })
  })

  test("a `json` hook's rewrite keeps the input's type, and later hooks receive it", () => {
    const command = buildPrintCommand({ result: 'modify', modified_content: '{"path":"/safe"}' })
    const rewriter = { command, json: true }
    const hookOrders = [
      [rewriter, 'true'],
      ['true', rewriter],
    ]
    for (const hooks of hookOrders) {
      const runner = createProject().createRunner({ preToolUse: [...hooks, 'echo "$HOOK_TOOL_INPUT"'] })
      expect(runner.runPreToolUse('read', { path: '/etc' })).toMatchObject({
        input: { path: '/safe' },
        messages: ['{"path":"/safe"}'],
      })
      expect(runner.runPreToolUse('read', '{"path":"/etc"}').input).toBe('{"path":"/safe"}')
    }
  })

  test('echoed tool input is not parsed as a rewrite', () => {
    const input = '{"result":"modify","modified_content":"{}"}'
    const runner = createProject().createRunner({ preToolUse: ['echo "$HOOK_TOOL_INPUT"'] })
    expect(runner.runPreToolUse('bash', input)).toMatchObject({ input, messages: [input], allow: true })
  })
})

describe('hook input', () => {
  test('a hook receives the variables, and the complete payload on stdin', () => {
    const command = `node -p "JSON.stringify({ ...process.env, stdin: fs.readFileSync(0, 'utf8') })"`
    const project = createProject()
    const runner = project.createRunner({ postToolUse: [{ command, env: { PER_HOOK: 1 } }] }, { env: { ADDED: 'yes' } })
    const input = '{"z": 12345678901234567890, "1":[true]}'
    const result = runner.runPostToolUse('bash', input, 'out\n', true, { sessionId: 's', turnNumber: 4 })
    const received = JSON.parse(result.messages[0])
    expect(received).toMatchObject({
      HOOK_EVENT: 'PostToolUse',
      HOOK_TOOL_NAME: 'bash',
      HOOK_TOOL_INPUT: input,
      HOOK_TOOL_INPUT_PARSED: '{\n  "z": 12345678901234567890,\n  "1": [\n    true\n  ]\n}',
      HOOK_TOOL_OUTPUT: 'out\n',
      HOOK_TOOL_IS_ERROR: '1',
      PER_HOOK: '1',
      ADDED: 'yes',
      PWD: project.cwd,
    })
    expect(JSON.parse(received.stdin)).toMatchObject({
      session_id: 's',
      turn_number: 4,
      tool_name: 'bash',
      tool_response: 'out\n',
    })
  })

  test('a hook receives the current process.env on each call', () => {
    const runner = createProject().createRunner({ preToolUse: ['echo "[$CHANGING]"'] })
    const messages = []
    for (const value of ['a', 'a', 'b', undefined]) {
      if (value) process.env.CHANGING = value
      else delete process.env.CHANGING
      messages.push(runner.runPreToolUse('bash', '').messages[0])
    }
    expect(messages).toEqual(['[a]', '[a]', '[b]', '[]'])
  })

  test('single quotes prevent expansion, and `args` bypasses the shell', () => {
    const runner = createProject().createRunner({
      preToolUse: ["echo 'Pre: $HOOK_TOOL_NAME'", { command: 'echo', args: ['$HOME; *'] }],
    })
    expect(runner.runPreToolUse('bash', '').messages).toEqual(['Pre: $HOOK_TOOL_NAME', '$HOME; *'])
  })
})
