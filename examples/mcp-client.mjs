// An MCP client: wrap `callTool`, so that the same hooks run for every server's tools.
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { z } from 'zod'
import { commands, confirmToolCall, runMockCommand, runner } from './policy.mjs'

const server = new McpServer({ name: 'shell', version: '1.0.0' })
server.registerTool('bash', { inputSchema: { command: z.string() } }, (input) => ({
  content: [{ type: 'text', text: runMockCommand(input) }],
}))
const client = new Client({ name: 'example', version: '1.0.0' })
const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair()
await Promise.all([server.connect(serverTransport), client.connect(clientTransport)])

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 */
async function callTool(name, input) {
  /** @param {Record<string, unknown>} rewrittenInput */
  const sendRequest = (rewrittenInput) => client.callTool({ name, arguments: rewrittenInput })
  // Claude Code hooks expect an MCP tool to be named mcp__<server>__<tool>.
  const wrappedTool = runner.wrapTool(`mcp__shell__${name}`, sendRequest, { onAsk: confirmToolCall })
  try {
    return await wrappedTool(input)
  } catch (error) {
    if (Error.isError(error) && 'code' in error && error.code === 'HOOK_DENIED') {
      return { isError: true, content: [{ type: 'text', text: error.message }] }
    }
    throw error
  }
}

for (const command of commands) {
  const { content } = await callTool('bash', { command })
  const [{ text }] = /** @type {{ text: string }[]} */ (content)
  console.log(`model sees: ${text}`)
}
await client.close()
