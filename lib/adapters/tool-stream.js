'use strict'
// Buffers a tool's stream, so that a filter sees a secret that spans two chunks, and recreates a stream of its type.

const { Readable } = require('node:stream')
const { ReadableStream } = require('node:stream/web')
const { types } = require('node:util')
const { loadNative } = require('../native.js')
const { encodeValue } = require('./tool-value.js')

const MAX_CHUNK_COUNT = 10_000_000

/**
 * True for a Node or web stream, a `Response` or a `Blob`.
 * @param {any} value
 */
function isStream(value) {
  const isNodeStream = typeof value?.pipe === 'function' && typeof value[Symbol.asyncIterator] === 'function'
  // The `Response` class is referenced last, since that loads the whole `fetch` implementation.
  const isResponse = value[Symbol.toStringTag] === 'Response' && value instanceof Response
  return isNodeStream || value instanceof ReadableStream || value instanceof Blob || isResponse
}

/**
 * Reads a stream or an iterable to its end, or to the first chunk past the payload limit.
 * @param {any} stream
 * @returns {Promise<{ chunks: unknown[], isTruncated: boolean }>}
 */
async function readChunks(stream) {
  const { MAX_PAYLOAD_BYTES } = loadNative()
  const chunks = []
  let size = 0
  for await (const chunk of getChunkSource(stream)) {
    chunks.push(chunk)
    size += isText(chunk) ? chunk.length : (JSON.stringify(encodeValue(chunk))?.length ?? 0)
    // Each chunk also costs memory, and an endless stream of empty chunks must reach the limit too.
    if (chunks.length > MAX_CHUNK_COUNT) size = Infinity
    if (size > MAX_PAYLOAD_BYTES) break
  }
  return { chunks, isTruncated: size > MAX_PAYLOAD_BYTES }
}

/**
 * Joins text or bytes into one chunk. The chunks of an object stream stay separate.
 * @param {unknown[]} chunks
 */
function joinChunks(chunks) {
  if (!chunks.every(isText)) return chunks
  if (chunks.every((chunk) => typeof chunk === 'string')) return [chunks.join('')]
  return [Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)))]
}

/**
 * Returns a new stream of the type of `original` that yields `chunks`.
 * @param {any} original
 * @param {any[]} chunks
 */
function recreateStream(original, chunks) {
  if (original instanceof File)
    return new File(chunks, original.name, { type: original.type, lastModified: original.lastModified })
  if (original instanceof Blob) return new Blob(chunks, { type: original.type })
  if (original instanceof ReadableStream) return ReadableStream.from(chunks)
  if (original instanceof Response) {
    const headers = new Headers(original.headers)
    headers.delete('content-length')
    const body = original.body && new Blob(chunks)
    return new Response(body, { status: original.status, statusText: original.statusText, headers })
  }
  return Readable.from(chunks, {
    objectMode: original.readableObjectMode,
    encoding: original.readableEncoding ?? undefined,
  })
}

/** @param {any} stream */
function getChunkSource(stream) {
  if (stream instanceof Response) return stream.body ?? []
  return stream instanceof Blob ? stream.stream() : stream
}

/**
 * @param {unknown} chunk
 * @returns {chunk is string | Uint8Array}
 */
function isText(chunk) {
  return typeof chunk === 'string' || types.isUint8Array(chunk)
}

module.exports = { isStream, joinChunks, readChunks, recreateStream }
