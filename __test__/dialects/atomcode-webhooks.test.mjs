import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { WEBHOOK_OPTIONS, WEBHOOK_SECRET, buildWebhookToml } from '../support/webhooks.mjs'

test("each of the twelve triggers sends AtomCode's request body", async () => {
  const server = await startServer()
  const triggers =
    'turn_start,tool_call_start,before_tool,after_tool,after_turn,post_turn,session_start,session_end,error,model_response,system_prompt,message'
  const project = createProject({ 'a.toml': buildWebhookToml('webhooks', server.url, `trigger = "${triggers}"`) })
  const runner = project.createRunnerFromFile('a.toml', WEBHOOK_OPTIONS)
  runner.runPreToolUse('bash', '{}', { toolUseId: 'c1', turnNumber: 3 })
  runner.runPostToolUse('bash', '{}', 'out')
  const payload = { editedFiles: ['a'], modelName: 'm', error: 'bad', response: 'hi', prompt: 'go' }
  const events = [
    'TurnStart',
    'TurnComplete',
    'SessionStart',
    'SessionEnd',
    'Error',
    'ModelResponse',
    'SystemPrompt',
    'UserMessage',
  ]
  for (const event of events) runner.run(event, payload)

  const requests = await server.listRequests()
  expect(requests.map(({ body }) => body)).toMatchObject([
    {
      event: 'on_tool_call_start',
      hook_name: '审计',
      trigger: 'tool_call_start',
      context: { tool_name: 'bash', call_id: 'c1', turn_number: 3 },
    },
    {
      event: 'pre_tool_execution',
      context: { tool_name: 'bash', tool_args: '{}', working_dir: project.cwd, session_id: 's1', turn_number: 3 },
    },
    {
      event: 'post_tool_execution',
      hook_context: { session_id: 's1' },
      result_context: { result: 'out', success: true },
    },
    { event: 'on_turn_start', context: { session_id: 's1', phase: '' } },
    { event: 'on_turn_complete', context: { edited_files: ['a'], truncated: false } },
    { event: 'post_turn', context: { session_id: 's1' }, turn_result: 'hi' },
    { event: 'on_session_start', context: { model_name: 'm' } },
    { event: 'on_session_end', context: { provider_name: '' } },
    { event: 'on_error', context: { error_message: 'bad' } },
    { event: 'on_model_response', response: 'hi', turn_context: { session_id: 's1' } },
    { event: 'system_prompt' },
    { event: 'on_message_received', context: { content: 'go', attached_files: [] } },
  ])
  expect(requests[0].headers).toMatchObject({
    'content-type': 'application/json',
    'x-key': WEBHOOK_SECRET,
    'x-atomcode-hook': encodeURI('审计'),
  })
})
