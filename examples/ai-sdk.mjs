// The AI SDK: wrap the tool's `execute`. The model receives a blocking decision as a tool error.
import { generateText, isStepCount, tool } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { z } from 'zod'
import { commands, confirmToolCall, runMockCommand, runner } from './policy.mjs'

const bash = tool({
  inputSchema: z.object({ command: z.string() }),
  execute: runner.wrapTool('bash', runMockCommand, { onAsk: confirmToolCall }),
})

const model = new MockLanguageModelV4({
  doGenerate: async () => ({
    content: commands.map((command, index) => ({
      type: /** @type {const} */ ('tool-call'),
      toolName: 'bash',
      toolCallId: `call-${index}`,
      input: JSON.stringify({ command }),
    })),
    finishReason: { unified: 'tool-calls', raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
    warnings: [],
  }),
})

const { responseMessages } = await generateText({
  model,
  tools: { bash },
  prompt: 'Run the commands.',
  stopWhen: isStepCount(1),
})

for (const message of responseMessages) {
  if (message.role !== 'tool') continue
  for (const part of message.content) {
    if (part.type !== 'tool-result') continue
    const { output } = part
    if (output.type === 'text') {
      console.log(`model sees: ${output.value}`)
    } else if (output.type === 'error-text') {
      // The SDK sends `error.toString()`. Print it without the "Error: " prefix, as the other examples do.
      console.log(`model sees: ${output.value.replace(/^Error: /, '')}`)
    }
  }
}
