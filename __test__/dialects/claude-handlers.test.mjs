// Claude Code's handler types other than `command`.
import { expect, test } from 'vitest'
import { createClaudeRunner } from '../support/claude.mjs'
import { getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { WEBHOOK_OPTIONS, WEBHOOK_SECRET } from '../support/webhooks.mjs'

test('`prompt` and `mcp_tool` handlers call the functions in options.handlers', async () => {
  const handlers = {
    prompt: async ({ prompt, payload }) => ({ ok: payload.tool_input.command === 'ls', reason: prompt.slice(0, 9) }),
    mcp_tool: ({ server, input }) => ({
      content: [{ type: 'text', text: JSON.stringify({ systemMessage: `${server} ${input.text}` }) }],
    }),
  }
  const hooks = [
    { type: 'mcp_tool', server: 'scan', tool: 't', input: { text: '<${tool_input.command}>' } },
    { type: 'prompt', prompt: 'Safe? $ARGUMENTS' },
  ]
  const runner = createClaudeRunner('PreToolUse', hooks, '*', { handlers })
  expect(await runner.runPreToolUseAsync('Bash', { command: 'ls' })).toMatchObject({
    decision: 'none',
    notices: ['scan <ls>'],
  })
  expect(await runner.runPreToolUseAsync('Bash', { command: 'rm' })).toMatchObject({
    decision: 'deny',
    reason: 'Safe? {"s',
  })
})

test('an `http` handler interpolates only the variables in `allowedEnvVars`', async () => {
  const server = await startServer()
  await server.setResponses(
    { body: { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask' } } },
    { body: 'text' },
  )
  const handler = { type: 'http', url: server.url, headers: { 'X-Key': '$KEY/${KEY}/$HOME' }, allowedEnvVars: ['KEY'] }
  const runner = createProject().createRunner({ PreToolUse: [{ hooks: [handler] }] }, WEBHOOK_OPTIONS)
  expect(runner.runPreToolUse('bash', {}).decision).toBe('ask')
  expect(getStatuses(runner.runPreToolUse('bash', {}))).toEqual(['failed'])

  const [firstRequest] = await server.listRequests()
  expect(firstRequest).toMatchObject({
    headers: { 'x-key': `${WEBHOOK_SECRET}/${WEBHOOK_SECRET}/` },
    body: { tool_name: 'Bash' },
  })
})
