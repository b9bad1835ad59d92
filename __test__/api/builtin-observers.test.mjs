// The built-ins that only record events.
import { expect, test } from 'vitest'
import { API_KEY } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const CONFIG = { preToolUse: [{ command: 'exit 2', matcher: 'bash' }] }

function simulateSession(runner) {
  runner.run('SessionStart')
  runner.run('TurnStart', { turnNumber: 7 })
  const readResult = runner.runPreToolUse('read', API_KEY, { toolUseId: 'read-1' })
  runner.runPreToolUse('bash', API_KEY, { toolUseId: 'bash-1' })
  runner.run('Error', { error: new Error(`bad ${API_KEY}`), errorType: 'api' })
  const responseResult = runner.run('ModelResponse', { response: `Use ${API_KEY}` })
  runner.run('TurnComplete', { editedFiles: ['a.js'] })
  const endResult = runner.run('SessionEnd')
  return { readResult, responseResult, endResult }
}

test('the observers keep statistics and records that contain no secret or tool data', () => {
  const runner = createProject().createRunner(CONFIG, { sessionId: 's' })
  const { readResult, responseResult, endResult } = simulateSession(runner)
  expect(readResult).toMatchObject({ messages: [], hooks: [] })
  expect(responseResult.notices).toEqual(["The model's response appears to contain an API key"])
  expect(endResult.notices[0]).toMatch(/^Session summary: 1 turn, 2 tool calls, 1 edited file, 1 error, 1 refused/)
  expect(runner.stats()).toMatchObject({
    session: { sessionId: 's', turns: 1, toolCalls: 2, refused: 1 },
    turns: [{ turnNumber: 7, toolCalls: 2, editedFiles: ['a.js'] }],
    records: [
      { builtin: 'tool-audit-log', turnNumber: 7, toolName: 'read', callId: 'read-1', decision: 'none' },
      { builtin: 'tool-audit-log', decision: 'deny' },
      { builtin: 'error-report', errorType: 'api', message: 'bad ***' },
      { builtin: 'response-validation' },
      { builtin: 'turn-stats' },
      { builtin: 'session-summary' },
    ],
  })
  expect(JSON.stringify(runner.stats())).not.toContain(API_KEY)
  expect(runner.stats('other').session.toolCalls).toBe(0)
})

test('each observer can be disabled', () => {
  const builtins = {
    'tool-audit-log': false,
    'turn-stats': false,
    'session-summary': false,
    'error-report': false,
    'response-validation': false,
  }
  const runner = createProject().createRunner(CONFIG, { builtins })
  const { responseResult, endResult } = simulateSession(runner)
  expect(responseResult.notices).toEqual([])
  expect(endResult.notices).toEqual([])
  expect(runner.stats().records).toEqual([])
})
