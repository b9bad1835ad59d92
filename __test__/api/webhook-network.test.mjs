// TLS and proxy settings of webhooks.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import net from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'

/** Calls a webhook from a new host process with the variables `env`. The host prints the hook's status. */
function callWebhookFromHost(project, url, env) {
  const source = `const runner = new HookRunner({ preToolUse: [{ url: '${url}', retries: 0 }] })
    console.log(runner.runPreToolUse('a', '').hooks[0].status)`
  return project.runHost(source, { env })
}

/** Writes `<name>.key` and `<name>.pem` to the project directory. */
function createCertificate(project, name, extraArgs = []) {
  const keyArgs = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`]
  const args = ['req', '-x509', ...keyArgs, '-out', `${name}.pem`, '-subj', `/CN=${name}`, ...extraArgs]
  execFileSync('openssl', args, { cwd: project.cwd, stdio: 'pipe' })
}

test('HTTPS requires a system root certificate or NODE_EXTRA_CA_CERTS, and HTTP requires neither', async () => {
  const project = createProject({ 'none.pem': '', 'none/.keep': '' })
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=CA:FALSE', 'extendedKeyUsage=serverAuth']
  const extensionArgs = extensions.flatMap((extension) => ['-addext', extension])
  createCertificate(project, 'root')
  createCertificate(project, 'leaf', ['-CA', 'root.pem', '-CAkey', 'root.key', ...extensionArgs])

  const httpsServer = await startServer({
    keyFile: project.resolvePath('leaf.key'),
    certificateFile: project.resolvePath('leaf.pem'),
  })
  const httpServer = await startServer()
  const buildRootsEnv = (file) => ({
    SSL_CERT_FILE: project.resolvePath(file),
    SSL_CERT_DIR: project.resolvePath('none'),
  })
  const cases = [
    [httpsServer, {}, 'failed'],
    [httpsServer, { ...buildRootsEnv('none.pem'), NODE_EXTRA_CA_CERTS: project.resolvePath('root.pem') }, 'ok'],
    [httpServer, buildRootsEnv('none.pem'), 'ok'],
  ]
  if (IS_LINUX) cases.push([httpsServer, buildRootsEnv('root.pem'), 'ok'])

  for (const [server, env, expectedStatus] of cases) {
    const { stdout } = await callWebhookFromHost(project, server.url, env)
    expect(stdout).toBe(`${expectedStatus}\n`)
  }
})

test('HTTP_PROXY is used, except for loopback addresses', async () => {
  const proxyServer = await startServer()
  const localServer = await startServer()
  for (const url of ['http://policy.invalid/check', localServer.url]) {
    await callWebhookFromHost(createProject(), url, { HTTP_PROXY: proxyServer.url })
  }
  const proxiedRequests = await proxyServer.listRequests()
  expect(proxiedRequests.map(({ url }) => url)).toEqual(['http://policy.invalid/check'])
  expect(await localServer.listRequests()).toHaveLength(1)
})

test.each([
  ['*.invalid', false],
  ['policy.invalid:8080', false],
  ['other.invalid policy.invalid', false],
  ['policy.invalid:80', true],
  ['licy.invalid', true],
])('with NO_PROXY=%s, the proxy is used: %s', async (noProxy, isProxied) => {
  const proxyServer = await startServer()
  // A DNS label has at most 63 characters, so a direct request fails before any query is sent.
  const url = `http://${'a'.repeat(64)}.policy.invalid:8080/`
  await callWebhookFromHost(createProject(), url, { HTTP_PROXY: proxyServer.url, NO_PROXY: noProxy })
  expect(await proxyServer.listRequests()).toHaveLength(isProxied ? 1 : 0)
})

/** Starts a SOCKS5 proxy that records each CONNECT request, and connects it to `server` whatever it names. */
async function startSocksProxy(server) {
  const connectRequests = []
  const proxy = net.createServer(async (socket) => {
    socket.on('error', () => {})
    await once(socket, 'data')
    socket.write(Buffer.from([5, 0]))
    const [connectRequest] = await once(socket, 'data')
    connectRequests.push(connectRequest.toString('latin1'))
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    socket.pipe(net.connect(new URL(server.url).port, '127.0.0.1')).pipe(socket)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => proxy.close())
  return { address: `127.0.0.1:${proxy.address().port}`, connectRequests }
}

test.each([
  ['socks5h', 'policy.invalid', 'policy.invalid'],
  ['socks5', '192.0.2.1', '\xc0\x00\x02\x01'],
])('ALL_PROXY with the scheme %s is used', async (scheme, host, expectedAddress) => {
  const server = await startServer()
  await server.setResponses({ body: { result: 'deny' } })
  const { address, connectRequests } = await startSocksProxy(server)
  const { stdout } = await callWebhookFromHost(createProject(), `http://${host}/`, {
    ALL_PROXY: `${scheme}://${address}`,
  })
  expect(stdout).toBe('denied\n')
  expect(connectRequests).toEqual([expect.stringContaining(expectedAddress)])
})

test('a proxy with an unsupported scheme leaves the call unchecked', async () => {
  const { stdout } = await callWebhookFromHost(createProject(), 'http://policy.invalid/', {
    ALL_PROXY: 'ftp://127.0.0.1:1',
  })
  expect(stdout).toBe('unchecked\n')
})
