import { once } from 'node:events'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { runProcess } from './processes.mjs'

const SERVER_SCRIPT = path.join(import.meta.dirname, '../fixtures/webhook-server.mjs')

/**
 * Starts a mock webhook server in another process, so that it can respond while a sync call blocks this one.
 * With `tls` (`{ keyFile, certificateFile }`), it serves HTTPS.
 */
export async function startServer(tls) {
  const tlsArgs = tls ? [tls.keyFile, tls.certificateFile] : []
  const completion = runProcess(process.execPath, [SERVER_SCRIPT, ...tlsArgs])

  async function stopServer() {
    completion.child.kill()
    await completion
  }
  onTestFinished(stopServer)

  const [firstLine] = await once(completion.child.stdout, 'data')
  const { webhookPort, controlPort } = JSON.parse(firstLine)

  async function sendControlRequest(endpoint, body) {
    const response = await fetch(`http://127.0.0.1:${controlPort}/${endpoint}`, { method: 'POST', body })
    return response.json()
  }

  return {
    url: tls ? `https://localhost:${webhookPort}` : `http://127.0.0.1:${webhookPort}`,
    stopServer,
    /** Sets the responses to the next requests, in order. The last response repeats. */
    setResponses: (...responses) => sendControlRequest('responses', JSON.stringify(responses)),
    closeConnections: () => sendControlRequest('close'),
    listRequests: () => sendControlRequest('requests'),
    /** Lists the events of every batch that got status 200. */
    async listAcceptedEvents() {
      const requests = await sendControlRequest('requests')
      return requests.filter(({ status }) => status === 200).flatMap(({ body }) => body.events)
    },
  }
}
