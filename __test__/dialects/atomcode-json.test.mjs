import { expect, test } from 'vitest'
import { JSON_CONFIG } from '../support/configs.mjs'
import { buildPrintCommand } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

function loadNamedHook(event, command, extraFields) {
  const project = createProject({ [JSON_CONFIG]: { hooks: { sample: { event, command, ...extraFields } } } })
  return project.loadRunner({ sessionId: 's1' })
}

test.each([
  [{ action: 'allow' }, { decision: 'none', messages: [] }],
  [{ action: 'block' }, { decision: 'deny', reason: 'Hook denied: sample' }],
  [
    { action: 'block', reason: 'no' },
    { decision: 'deny', reason: 'no' },
  ],
  [
    { decision: 'block', reason: 'no' },
    { decision: 'deny', reason: 'no' },
  ],
  [{ action: 'modify', args: { path: 'b' } }, { input: { path: 'b' } }],
])('parses the output %j', (output, expected) => {
  const runner = loadNamedHook('pre_tool_use', buildPrintCommand(output))
  expect(runner.runPreToolUse('write', { path: 'a' })).toMatchObject(expected)
})

test('`matcher` is a glob, and `disabled` disables the hook', () => {
  const runner = loadNamedHook('pre_tool_use', 'exit 2', { matcher: 'write*', timeout_ms: 9000, disabled: false })
  expect(runner.runPreToolUse('write_file', '').denied).toBe(true)
  expect(runner.runPreToolUse('overwrite', '').denied).toBe(false)

  const disabledRunner = loadNamedHook('pre_tool_use', 'exit 2', { disabled: true })
  expect(disabledRunner.runPreToolUse('a', '').allow).toBe(true)
})

test('a hook receives the ATOMCODE_ variables', () => {
  const runner = loadNamedHook(
    'post_tool_use',
    'echo "$ATOMCODE_HOOK_EVENT $ATOMCODE_TOOL_NAME $ATOMCODE_HOOK_CONTEXT"',
  )
  const { messages } = runner.runPostToolUse('edit', '{}', 'out', true)
  const [event, toolName, contextJson] = messages[0].split(' ')
  expect(event).toBe('post_tool_use')
  expect(toolName).toBe('edit')
  expect(JSON.parse(contextJson)).toEqual({
    event: 'post_tool_use',
    tool_name: 'edit',
    tool_args: '{}',
    tool_result: 'out',
    tool_success: false,
    session_id: 's1',
    working_dir: expect.any(String),
  })
})

test("user_prompt_submit hooks use Claude Code's protocol", () => {
  function submitPrompt(command) {
    return loadNamedHook('user_prompt_submit', command).run('UserPromptSubmit', { prompt: 'hi' })
  }
  expect(submitPrompt(`node -p "JSON.parse(fs.readFileSync(0)).prompt"`).context).toEqual(['hi'])
  expect(submitPrompt(buildPrintCommand({ additionalContext: 'more' })).context).toEqual(['more'])
  expect(submitPrompt(buildPrintCommand({ decision: 'block', reason: 'no' }))).toMatchObject({
    allow: false,
    reason: 'no',
  })
  expect(submitPrompt(buildPrintCommand({ action: 'block' })).allow).toBe(false)
})
