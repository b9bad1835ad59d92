// A policy service and batch collector on loopback. `GET /count` returns the number of batched events received.
import { createServer } from 'node:http'

let eventCount = 0

const server = createServer((request, response) => {
  let body = ''
  request.on('data', (chunk) => {
    body += chunk
  })
  request.on('end', () => {
    eventCount += Number(request.headers['x-atomcode-batch-size'] ?? 0)
    if (request.url === '/count') {
      response.end(String(eventCount))
      return
    }
    const result = body.includes('reset --hard') ? 'deny' : 'ok'
    response.end(`{"result":"${result}"}`)
  })
})

server.listen(0, '127.0.0.1', () => process.send?.(server.address()))
process.on('disconnect', () => process.exit())
