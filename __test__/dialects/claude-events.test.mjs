// Payloads and output of Claude Code hooks, by event.
import { expect, test } from 'vitest'
import {
  ECHO_HANDLER,
  buildClaudeConfig,
  buildNodeHandler,
  buildSpecificOutputCommand,
  createClaudeRunner,
  getEchoedPayload,
} from '../support/claude.mjs'
import { buildPrintCommand, getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

function runEvent(event, handler, payload) {
  return createClaudeRunner(event, [handler]).run(event, { toolName: 'Bash', ...payload })
}

/** Describes which field of `result` contains the hook's `stderr`. */
function getDenyEffect(result, stderr) {
  if (result.reason === stderr) return 'blocks'
  if (result.context.includes(stderr)) return 'adds context'
  if (result.notices.includes(stderr)) return 'adds a notice'
  return 'is ignored'
}

test.each([
  [
    'blocks',
    'PreToolUse PostToolBatch UserPromptSubmit UserPromptExpansion Stop SubagentStop PreCompact PreModelSwitch PreSkillShellCommand TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate',
  ],
  ['adds context', 'PostToolUse PostToolUseFailure'],
  ['adds a notice', 'SubagentStart SessionStart SessionEnd Setup PostCompact CwdChanged FileChanged PostModelSwitch'],
  [
    'is ignored',
    'PermissionRequest PermissionDenied StopFailure Interrupt Notification InstructionsLoaded DirectoryAdded WorktreeRemove MessageDisplay',
  ],
])('exit code 2 %s', (expectedEffect, eventNames) => {
  for (const event of eventNames.split(' ')) {
    const result = runEvent(event, 'echo message >&2; exit 2')
    expect(result.hooks, event).toHaveLength(1)
    expect(getDenyEffect(result, 'message'), event).toBe(expectedEffect)
  }
})

test.each([
  ['SessionStart', 'echo hello', { context: ['hello'] }],
  [
    'UserPromptSubmit',
    buildSpecificOutputCommand('UserPromptSubmit', { sessionTitle: 'T' }),
    { hooks: [{ hookSpecificOutput: { sessionTitle: 'T' } }] },
  ],
  ['PostToolUse', buildPrintCommand({ decision: 'block', reason: 'fix it' }), { allow: true, context: ['fix it'] }],
  [
    'PermissionRequest',
    buildSpecificOutputCommand('PermissionRequest', {
      decision: { behavior: 'allow', updatedInput: { command: 'a' } },
    }),
    { decision: 'allow', input: { command: 'a' } },
  ],
  [
    'PermissionRequest',
    buildSpecificOutputCommand('PermissionRequest', { decision: { behavior: 'deny', message: 'no', interrupt: true } }),
    { decision: 'deny', stop: { reason: 'no' } },
  ],
  ['Stop', buildSpecificOutputCommand('Stop', { additionalContext: 'go on' }), { allow: false, reason: 'go on' }],
  ['Stop', buildPrintCommand({ continue: false, decision: 'block' }), { allow: true, stop: {} }],
  ['Stop', { command: 'exit 1', onFailure: 'block' }, { allow: true }],
  ['WorktreeCreate', 'echo /tree', { hooks: [{ hookSpecificOutput: { worktreePath: '/tree' } }] }],
  ['WorktreeCreate', 'exit 1', { allow: false }],
  ['Elicitation', buildSpecificOutputCommand('Elicitation', { action: 'decline' }), { allow: false }],
  [
    'Notification',
    buildPrintCommand({ terminalSequence: '\x1b]9;done\x07' }),
    { hooks: [{ hookSpecificOutput: { terminalSequence: '\x1b]9;done\x07' } }] },
  ],
  [
    'Notification',
    buildPrintCommand({ terminalSequence: '\x1b]52;c;eA==\x07' }),
    { hooks: [expect.not.objectContaining({ hookSpecificOutput: expect.anything() })] },
  ],
])('parses the %s output of %j', (event, handler, expected) => {
  expect(runEvent(event, handler)).toMatchObject(expected)
})

test('a ConfigChange from policy settings cannot be blocked', () => {
  expect(runEvent('ConfigChange', 'exit 2', { source: 'policy_settings' }).allow).toBe(true)
})

test('payload keys are in snake_case', () => {
  const runner = createClaudeRunner('SubagentStop', [ECHO_HANDLER])
  const result = runner.run(
    'SubagentStop',
    { agentType: 'Plan', response: 'done' },
    { sessionId: 's', permissionMode: 'plan' },
  )
  expect(getEchoedPayload(result)).toMatchObject({
    session_id: 's',
    transcript_path: '',
    hook_event_name: 'SubagentStop',
    permission_mode: 'plan',
    agent_type: 'Plan',
    stop_hook_active: false,
    last_assistant_message: 'done',
  })
})

test('a tool error fires PostToolUseFailure and not PostToolUse', () => {
  const runner = createProject().createRunner({
    ...buildClaudeConfig('PostToolUse', ['echo never']).hooks,
    ...buildClaudeConfig('PostToolUseFailure', [ECHO_HANDLER]).hooks,
  })
  const result = runner.runPostToolUse('Read', {}, 'no such file', true)
  expect(result.hooks).toHaveLength(1)
  expect(getEchoedPayload(result).error).toBe('no such file')
})

test('the ninth consecutive Stop of a session is not blocked', () => {
  const handler = buildNodeHandler("{ decision: 'block', reason: String(payload.stop_hook_active) }")
  const runner = createClaudeRunner('Stop', [handler])
  const results = Array.from({ length: 10 }, () => runner.run('Stop', {}, { sessionId: 'a' }))
  expect(results.map(({ reason }) => reason)).toEqual(['false', ...Array(7).fill('true'), undefined, 'false'])
  expect(results[8]).toMatchObject({ allow: true, notices: [expect.stringContaining('8 times')] })
  expect(runner.run('Stop', {}, { sessionId: 'b' }).reason).toBe('false')
})

test("an async hook's context is delivered once, with the next result of its session", async () => {
  const runner = createClaudeRunner('PostToolUse', [
    { command: buildSpecificOutputCommand('PostToolUse', { additionalContext: 'late' }), async: true },
    { command: 'echo wake >&2; exit 2', asyncRewake: true },
  ])
  const firstResult = runner.runPostToolUse('Bash', {}, '', false, { sessionId: 'a' })
  expect(getStatuses(firstResult)).toEqual(['queued', 'queued'])
  expect(firstResult.context).toEqual([])

  await runner.flush()
  const getNextContext = (sessionId) => runner.runPreToolUse('Bash', {}, { sessionId }).context.toSorted()
  expect(getNextContext('b')).toEqual([])
  expect(getNextContext('a')).toEqual(['late', 'wake'])
  expect(getNextContext('a')).toEqual([])
})
