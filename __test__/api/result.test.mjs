import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

test('the result has every field, with or without a matching hook', () => {
  const runner = createProject().createRunner({
    preToolUse: [{ command: 'echo "Calling $HOOK_TOOL_NAME"', matcher: 'read_*' }],
  })
  const allowedFields = {
    allow: true,
    allowed: true,
    denied: false,
    decision: 'none',
    context: [],
    notices: [],
    input: '{}',
  }
  expect(runner.runPreToolUse('bash', '{}')).toStrictEqual({ ...allowedFields, messages: [], hooks: [] })
  expect(runner.runPreToolUse('read_file', '{}')).toStrictEqual({
    ...allowedFields,
    messages: ['Calling read_file'],
    hooks: [
      {
        name: 'echo "Calling $HOOK_TOOL_NAME"',
        event: 'PreToolUse',
        status: 'ok',
        exitCode: 0,
        durationMs: expect.any(Number),
        startMode: 'cold',
      },
    ],
  })
  expect(runner.runPostToolUse('bash', '{}', { lines: 2 }).output).toBe('{"lines":2}')
})
