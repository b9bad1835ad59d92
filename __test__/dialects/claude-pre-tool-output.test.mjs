import { expect, test } from 'vitest'
import { buildSpecificOutputCommand, createClaudeRunner } from '../support/claude.mjs'
import { buildPrintCommand } from '../support/hooks.mjs'

const FAILED_RESULT = { allow: true, hooks: [{ status: 'failed' }] }

function buildPermissionCommand(permissionDecision, extraFields) {
  return buildSpecificOutputCommand('PreToolUse', {
    permissionDecision,
    permissionDecisionReason: 'why',
    ...extraFields,
  })
}

test.each([
  ['echo plain', { decision: 'none', context: [], messages: ['plain'] }],
  ['exit 2', { decision: 'deny' }],
  ['echo no >&2; exit 2', { decision: 'deny', reason: 'no' }],
  [`${buildPermissionCommand('allow')}; exit 2`, { decision: 'deny' }],
  [`${buildPermissionCommand('deny')}; echo other >&2; exit 2`, { decision: 'deny', reason: 'why' }],
  ['echo oops >&2; exit 1', { ...FAILED_RESULT, notices: [expect.stringContaining('oops')] }],
  [buildPermissionCommand('allow'), { decision: 'allow', allow: true, notices: ['why'] }],
  [`${buildPermissionCommand('allow')}; exit 1`, { decision: 'allow' }],
  [buildPermissionCommand('ask'), { decision: 'ask', allow: false, reason: 'why' }],
  [buildPermissionCommand('defer', { additionalContext: 'dropped' }), { decision: 'defer', context: [] }],
  [`${buildPermissionCommand('deny')}; exit 1`, { decision: 'deny', reason: 'why' }],
  [`echo log; ${buildPermissionCommand('ask')}`, { decision: 'ask' }],
  [`${buildPermissionCommand('deny')}; echo log`, { decision: 'deny' }],
  [`echo log; ${buildPermissionCommand('allow')}`, { ...FAILED_RESULT, decision: 'none' }],
  [buildPrintCommand({ permissionDecision: 'deny' }), { decision: 'deny' }],
  [
    buildPrintCommand({ hookSpecificOutput: { hookEventName: 'Stop', permissionDecision: 'deny' } }),
    { decision: 'deny' },
  ],
  [buildPrintCommand({ decision: 'block', reason: 'old' }), { decision: 'deny', reason: 'old' }],
  [buildPrintCommand({ decision: 'approve' }), { decision: 'allow' }],
  [buildPermissionCommand('maybe'), FAILED_RESULT],
  ["echo '{not json}'", FAILED_RESULT],
  [buildSpecificOutputCommand('PreToolUse', { updatedInput: 'text' }), FAILED_RESULT],
  [
    buildSpecificOutputCommand('PreToolUse', { updatedInput: { command: 'pwd' } }),
    { decision: 'none', input: { command: 'pwd' } },
  ],
  [buildPrintCommand({ continue: false, stopReason: 'halt' }), { decision: 'deny', stop: { reason: 'halt' } }],
  [
    buildPrintCommand({ systemMessage: 'user', hookSpecificOutput: { additionalContext: 'model' } }),
    { notices: ['user'], context: ['model'] },
  ],
  [{ command: `${buildPermissionCommand('allow')}; exit 1`, onFailure: 'block' }, { decision: 'deny' }],
  [
    { command: 'sleep 30', timeout: 0.1 },
    { ...FAILED_RESULT, notices: [expect.stringContaining('100 ms')] },
  ],
  [
    { type: 'prompt', prompt: 'Safe?' },
    { ...FAILED_RESULT, notices: [expect.stringContaining('handlers.prompt')] },
  ],
])('parses the PreToolUse output of %j', (handler, expected) => {
  const runner = createClaudeRunner('PreToolUse', [handler])
  expect(runner.runPreToolUse('Bash', { command: 'ls' })).toMatchObject(expected)
})
