// A wrapped tool's result is filtered in its own type.
import { execSync } from 'node:child_process'
import { PassThrough, Readable } from 'node:stream'
import { buffer as readBuffer, text as readText } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { inspect } from 'node:util'
import { createProject } from '../support/project.mjs'

const SECRET = 'pw7Qz81LmTr0vX42'
const SPLIT_CHUNKS = [`a ${SECRET.slice(0, 2)}`, `${SECRET.slice(2)} b`]
const FILTER = `printf %s "$HOOK_TOOL_OUTPUT" | sed 's/pw7[A-Za-z0-9]*/[REDACTED]/g'`

function callTool(execute, hooks = [FILTER], options = {}) {
  return createProject().createRunner({ postToolUse: hooks }).wrapTool('a', execute, options)({})
}

function createErrorWithStack(message) {
  const error = new Error(message)
  // V8 formats the stack at its first read.
  return Object.assign(error, { stack: String(error.stack) })
}

class ToolResult {
  constructor(text) {
    this.text = text
  }
}

test.each([
  ['an object', (text) => ({ stdout: `a\n${text}\nb`, exitCode: 0 })],
  ['a Buffer', (text) => Buffer.from(`ü ${text} b`)],
  ['bytes that are not UTF-8', (text) => Buffer.concat([Buffer.from([0xff, 0xfe]), Buffer.from(` ${text} b`)])],
  ['a Uint8Array', (text) => new TextEncoder().encode(`a ${text} b`)],
  ['a nested Buffer', (text) => ({ stdout: Buffer.from(`a ${text}`), size: 1n, time: new Date(0) })],
  ['a Map', (text) => new Map([['key', new Set([`a ${text}`])]])],
  ['a class instance', (text) => new ToolResult(`a ${text}`)],
])('%s is masked in its own type', async (_, createOutput) => {
  expect(await callTool(() => createOutput(SECRET))).toStrictEqual(createOutput('[REDACTED]'))
})

test('a Headers object, a File and the return value of a generator are masked', async () => {
  const { headers } = await callTool(() => ({ headers: new Headers({ authorization: `Bearer ${SECRET}` }) }))
  expect(headers.get('authorization')).toBe('Bearer [REDACTED]')

  const file = await callTool(() => new File(SPLIT_CHUNKS, 'a.txt'))
  expect([file.name, await file.text()]).toEqual(['a.txt', 'a [REDACTED] b'])

  const generator = await callTool(function* () {
    yield 'a'
    return `b ${SECRET}`
  })
  expect([generator.next().value, generator.next().value]).toEqual(['a', 'b [REDACTED]'])
})

test('a cyclic value does not lead back to the secret', async () => {
  const nodes = Array.from({ length: 40 }, () => ({ text: `a ${SECRET}` }))
  for (const node of nodes) node.neighbors = nodes.slice()
  expect(inspect(await callTool(() => nodes[0]), { depth: 90 })).not.toContain(SECRET)
})

describe('a secret that spans two chunks is masked', () => {
  test.each([
    ['Readable', Readable, () => Readable.from(SPLIT_CHUNKS, { objectMode: false })],
    ['Readable of strings', Readable, () => Readable.from(SPLIT_CHUNKS)],
    ['ReadableStream', ReadableStream, () => ReadableStream.from(SPLIT_CHUNKS)],
  ])('in a %s', async (_, expectedClass, createStream) => {
    const stream = await callTool(createStream)
    expect(stream).toBeInstanceOf(expectedClass)
    expect(await readText(stream)).toBe('a [REDACTED] b')
  })

  test('in a Response', async () => {
    const response = await callTool(() => new Response(new Blob(SPLIT_CHUNKS), { status: 404 }))
    expect([response.status, await response.text()]).toEqual([404, 'a [REDACTED] b'])
  })
})

test('a stream past the payload limit is withheld', async () => {
  const chunk = Buffer.alloc(1024 * 1024, 'a')
  const createEndlessStream = () =>
    new Readable({
      read: function () {
        this.push(chunk)
      },
    })
  expect(String(await readBuffer(await callTool(createEndlessStream)))).toMatch(/^\[REDACTED: output withheld/)
})

test.each([
  ['an object stream', () => Readable.from([{ text: 'a' }, { text: `b ${SECRET}` }])],
  [
    'a generator',
    function* () {
      yield* [{ text: 'a' }, { text: `b ${SECRET}` }]
    },
  ],
])('the values of %s are filtered one by one', async (_, execute) => {
  expect(await Array.fromAsync(await callTool(execute))).toEqual([{ text: 'a' }, { text: 'b [REDACTED]' }])
})

test.each([
  ['no hook', []],
  ['only a hook for another tool', [{ command: FILTER, matcher: 'other' }]],
  ['only a background hook', [{ command: 'true', async: true }]],
])('with %s, the tool returns the same value', async (_, hooks) => {
  for (const options of [{}, { onResult() {} }]) {
    // The stream never ends, so reading it would hang.
    for (const output of [new PassThrough(), new ReadableStream(), { count: 1n }, Buffer.from('a')]) {
      expect(await callTool(() => output, hooks, options)).toBe(output)
    }
  }
})

describe('a thrown value is masked', () => {
  function catchToolError(execute, hooks) {
    return callTool(execute, hooks).then(expect.unreachable, (error) => error)
  }

  test('in `stdout`, and keeps its other fields', async () => {
    const error = await catchToolError(() => execSync('echo "key $KEY"; exit 3', { env: { KEY: SECRET } }))
    expect([error.status, error.stdout]).toEqual([3, Buffer.from('key [REDACTED]\n')])
    expect(inspect(error) + error.output.join()).not.toContain(SECRET)
  })

  test('in `cause`, and keeps its class', async () => {
    const error = await catchToolError(() =>
      Promise.reject(new TypeError('failed', { cause: new Error(`bad ${SECRET}`) })),
    )
    expect(error).toBeInstanceOf(TypeError)
    expect([error.message, error.cause.message]).toEqual(['failed', 'bad [REDACTED]'])
    expect(inspect(error)).not.toContain(SECRET)
  })

  test.each([(text) => `bad ${text}`, (text) => ({ detail: `bad ${text}`, status: 1 })])(
    'if it is not an error',
    async (create) => {
      expect(await catchToolError(() => Promise.reject(create(SECRET)))).toEqual(create('[REDACTED]'))
    },
  )

  test.each([
    ['a class instance', () => new Error('failed', { cause: new ToolResult(`bad ${SECRET}`) })],
    ['`code`', () => Object.assign(new Error('failed'), { code: SECRET })],
    ['an outdated stack', () => Object.assign(createErrorWithStack(`bad ${SECRET}`), { message: 'failed' })],
    [
      'a stack whose message was shortened',
      () => Object.assign(createErrorWithStack(`bad ${SECRET}`), { message: 'bad' }),
    ],
  ])('in %s', async (_, createError) => {
    const text = inspect(await catchToolError(() => Promise.reject(createError())))
    expect(text).toContain('[REDACTED]')
    expect(text).not.toContain(SECRET)
  })

  test("but hooks receive neither an error's socket nor its identifiers", async () => {
    const outputs = []
    const socket = Object.assign(new PassThrough(), { header: 'Authorization' })
    const error = Object.assign(new Error('failed'), { code: 'ECONNRESET', socket })
    expect(await catchToolError(() => Promise.reject(error), [({ output }) => void outputs.push(output)])).toBe(error)
    expect(outputs).toEqual(['failed'])
  })

  test('as a whole if the filter fails', async () => {
    const execute = () => Promise.reject(Object.assign(new Error('failed'), { stdout: SECRET }))
    const error = await catchToolError(execute, [`exit 1; ${FILTER}`])
    expect(error.message).toContain('withheld')
    expect(inspect(error)).not.toContain(SECRET)
  })

  test('when a stream fails', async () => {
    const error = await catchToolError(() => new PassThrough().destroy(new Error(`bad ${SECRET}`)))
    expect(error.message).toBe('bad [REDACTED]')
  })
})
