import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

test('a tool call also fires ToolCallStart, and a tool error also fires PostToolUseFailure', () => {
  const reportEvent = ({ event }) => ({ message: event })
  const runner = createProject().createRunner({
    preToolUse: [{ handler: reportEvent, priority: 9 }],
    toolCallStart: [reportEvent],
    toolError: [reportEvent],
    postToolUse: [reportEvent],
  })
  expect(runner.runPreToolUse('a', '').messages).toEqual(['ToolCallStart', 'PreToolUse'])
  expect(runner.runPostToolUse('a', '', '').messages).toEqual(['PostToolUse'])
  expect(runner.runPostToolUse('a', '', '', true).messages).toEqual(['PostToolUse', 'PostToolUseFailure'])
  expect(runner.run('tool_error', { toolName: 'a', error: new Error('bad') })).toMatchObject({
    messages: ['PostToolUseFailure'],
    output: 'bad',
  })
})

test.each([
  { event: 'UserPromptSubmit', byCommand: true, byCallback: true },
  { event: 'Stop', byCommand: true, byCallback: true },
  { event: 'PreCompact', byCommand: true, byCallback: true },
  { event: 'TurnStart', byCommand: false, byCallback: false },
  { event: 'ToolCallStart', byCommand: false, byCallback: false },
])('$event can be denied by a command: $byCommand, by a callback: $byCallback', ({ event, byCommand, byCallback }) => {
  function isDeniedBy(hook) {
    const runner = createProject().createRunner({ [event]: [hook] })
    return runner.run(event, { toolName: 'a' }).denied
  }
  expect(isDeniedBy('exit 2')).toBe(byCommand)
  expect(isDeniedBy(() => ({ decision: 'deny' }))).toBe(byCallback)
})
