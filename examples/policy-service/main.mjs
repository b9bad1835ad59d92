// Runs a policy service and an audit collector on loopback, and two agents that send webhooks to them.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempDisposableSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

const token = randomUUID()
/** Delivery is at least once, so events are deduplicated by id. */
const auditedCallsById = new Map()

const server = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${token}`) {
    response.writeHead(401).end()
    return
  }
  const { context, events } = JSON.parse(await text(request))
  if (request.url === '/audit') {
    for (const event of events) auditedCallsById.set(event.id, event.context)
    response.end()
    return
  }
  const isDenied = /\b(curl|rm)\b/.test(context.tool_args)
  const body = isDenied ? { result: 'deny', message: 'against policy' } : { result: 'ok' }
  response.end(JSON.stringify(body))
})
server.listen(0, '127.0.0.1')
await once(server, 'listening')
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())

using stateDirectory = mkdtempDisposableSync(join(tmpdir(), 'policy-example-'))

/**
 * @param {string} agentName
 * @param {string[]} commands
 */
async function runAgent(agentName, commands) {
  const env = {
    ...process.env,
    POLICY_URL: `http://127.0.0.1:${port}`,
    POLICY_TOKEN: token,
    XDG_STATE_HOME: stateDirectory.path,
  }
  const agentPath = join(import.meta.dirname, 'agent.mjs')
  const child = spawn(process.execPath, [agentPath, agentName, ...commands], { env, stdio: 'inherit' })
  await once(child, 'exit')
}

await runAgent('agent-1', ['ls', 'rm -rf /'])
await runAgent('agent-2', ['curl example.com'])

for (const call of auditedCallsById.values()) console.log(`audited: ${call.session_id} ${call.tool_args}`)
server.close()
