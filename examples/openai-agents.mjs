// The OpenAI Agents SDK: wrap `execute`, since the SDK's guardrails can block a call but not rewrite it.
import { Agent, run, setTracingDisabled, tool } from '@openai/agents'
import { ScriptedModel, assistantMessage, functionCall } from '@openai/agents/testing'
import { z } from 'zod'
import { commands, confirmToolCall, runMockCommand, runner } from './policy.mjs'

const bash = tool({
  name: 'bash',
  description: 'Runs a command.',
  parameters: z.object({ command: z.string() }),
  execute: runner.wrapTool('bash', runMockCommand, { onAsk: confirmToolCall }),
  errorFunction: (_context, error) => (Error.isError(error) ? error.message : String(error)),
})

setTracingDisabled(true)
const toolCalls = commands.map((command, index) => functionCall('bash', { command }, { callId: `call-${index}` }))
const model = new ScriptedModel([toolCalls, [assistantMessage('Done.')]])
const agent = new Agent({ name: 'example', model, tools: [bash] })
const { newItems } = await run(agent, 'Run the commands.')

for (const item of newItems) {
  if (item.type === 'tool_call_output_item') console.log(`model sees: ${item.output}`)
}
