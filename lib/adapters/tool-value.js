'use strict'
// Converts a tool's return value to JSON data that hooks can read, and applies their rewrite in the original types.

const { isUtf8 } = require('node:buffer')
const { isDeepStrictEqual, types } = require('node:util')
const { isError } = require('../errors.js')

const CIRCULAR_MARKER = '[Circular]'
/** A deeper value may be cyclic. */
const MAX_PLAIN_DEPTH = 64

/**
 * Unlike `JSON.stringify`, exposes the text in binary data, errors, maps and sets, and accepts bigints and cycles.
 * @param {unknown} root
 * @param {(object: object) => boolean} [isOmitted] selects the nested objects that hooks do not receive
 * @returns {any}
 */
function encodeValue(root, isOmitted) {
  if (isPlainData(root, 0)) return root
  const visitedObjects = new Set()
  let hasCycle = false

  /**
   * @param {any} value
   * @returns {any}
   */
  function encodeMember(value) {
    if (typeof value === 'bigint') return String(value)
    if (typeof value !== 'object' || value === null) return value
    if (isBinary(value)) return decodeBytes(toBuffer(value))
    if (value !== root && isOmitted?.(value)) return undefined
    if (visitedObjects.has(value)) {
      hasCycle = true
      return CIRCULAR_MARKER
    }
    visitedObjects.add(value)
    const encoded = hasCustomJson(value) ? encodeMember(value.toJSON()) : encodeContainer(value)
    // A cyclic graph has exponentially many paths, so each of its objects is encoded only once.
    if (!hasCycle) visitedObjects.delete(value)
    return encoded
  }

  /** @param {object} container */
  function encodeContainer(container) {
    const entries = listEntries(container).map(([key, member]) => [key, encodeMember(member)])
    return isSequence(container) ? entries.map(([, member]) => member) : Object.fromEntries(entries)
  }

  return encodeMember(root)
}

/**
 * True if `JSON.stringify` represents all of `value`.
 * @param {any} value
 * @param {number} depth
 * @returns {boolean}
 */
function isPlainData(value, depth) {
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint'
  if (depth > MAX_PLAIN_DEPTH || !isPlainContainer(value) || hasCustomJson(value)) return false
  return Object.values(value).every((member) => isPlainData(member, depth + 1))
}

/**
 * True for an array or an object literal of any realm.
 * @param {object} object
 */
function isPlainContainer(object) {
  const prototype = Object.getPrototypeOf(object)
  return Array.isArray(object) || prototype === null || Object.getPrototypeOf(prototype) === null
}

/**
 * Returns `rewrite`, which is JSON data, with each unchanged part replaced by the corresponding part of `original`.
 * @param {any} original
 * @param {any} encoded the result of `encodeValue(original)`
 * @param {any} rewrite
 * @returns {any}
 */
function restoreValue(original, encoded, rewrite) {
  if (typeof original !== 'object' || original === null || typeof encoded !== 'object' || encoded === null) {
    // A back reference would lead to the original of an object that has been redacted.
    if (encoded !== CIRCULAR_MARKER && isDeepStrictEqual(toJsonData(encoded), rewrite)) return original
    return isBinary(original) && typeof rewrite === 'string' ? restoreBytes(original, rewrite) : rewrite
  }
  const hasSameShape =
    typeof rewrite === 'object' && rewrite !== null && Array.isArray(rewrite) === Array.isArray(encoded)
  if (!hasSameShape) return rewrite
  if (hasCustomJson(original)) return isDeepStrictEqual(toJsonData(encoded), rewrite) ? original : rewrite

  const members = new Map(listEntries(original).map(([key, member]) => [String(key), { key, member }]))
  let isChanged = false
  /** @type {[any, unknown][]} */
  const entries = []
  for (const [name, rewrittenMember] of Object.entries(rewrite)) {
    const previous = members.get(name)
    members.delete(name)
    const member = previous ? restoreValue(previous.member, encoded[name], rewrittenMember) : rewrittenMember
    isChanged ||= !previous || !Object.is(member, previous.member)
    entries.push([previous ? previous.key : name, member])
  }
  for (const [name, { key, member }] of members) {
    // JSON omits functions and `undefined`, so the hook cannot have removed them.
    if (toJsonData(encoded[name]) === undefined) entries.push([key, member])
    else isChanged = true
  }
  return isChanged ? rebuildContainer(original, entries) : original
}

/**
 * @param {any} original
 * @param {[any, unknown][]} entries
 */
function rebuildContainer(original, entries) {
  if (isError(original)) return updateError(original, entries)
  if (types.isMap(original)) return new Map(entries)
  if (isHeaders(original)) return new Headers(entries.map(([name, value]) => [name, String(value)]))
  if (!isSequence(original)) return Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(original))
  const elements = entries.map(([, element]) => element)
  return types.isSet(original) ? new Set(elements) : elements
}

/**
 * Updates the error in place if it can, since a copy would lose the private state of its class.
 * @param {Error} original
 * @param {[string, unknown][]} entries
 */
function updateError(original, entries) {
  const previousKeys = listEntries(original).map(([key]) => key)
  const stackFrames = String(original.stack)
    .replace(original.message, '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line))
  const isConfigurable = Object.values(Object.getOwnPropertyDescriptors(original)).every(
    ({ configurable }) => configurable,
  )
  const error = isConfigurable && Object.isExtensible(original) ? original : new Error()
  const enumerableKeys = Object.keys(original)
  for (const key of previousKeys) Reflect.deleteProperty(error, key)
  for (const [key, value] of entries) {
    Object.defineProperty(error, key, {
      value,
      enumerable: enumerableKeys.includes(key),
      writable: true,
      configurable: true,
    })
  }
  if (entries.some(([key]) => key === 'stack')) return error
  // The first lines of the stack repeat the message.
  const stack = [`${error.name}: ${error.message}`, ...stackFrames].join('\n')
  return Object.defineProperty(error, 'stack', { value: stack, writable: true, configurable: true })
}

/**
 * @param {any} container
 * @returns {[any, unknown][]}
 */
function listEntries(container) {
  if (types.isMap(container) || isHeaders(container)) return [...container]
  if (isSequence(container)) return [...container].map((element, index) => [index, element])
  if (!isError(container)) return Object.entries(container)
  const keys = new Set(['message', ...Object.getOwnPropertyNames(container)])
  // The stack has its own text only if the message was changed after the stack was captured.
  if (hasCurrentStack(container)) keys.delete('stack')
  return [...keys].map((key) => [key, Reflect.get(container, key)])
}

/**
 * True if the text before the stack frames ends with the error's message.
 * @param {Error} error
 */
function hasCurrentStack({ stack, message }) {
  if (typeof stack !== 'string' || typeof message !== 'string') return true
  const messageIndex = stack.indexOf(message)
  const isInFirstLine = messageIndex !== -1 && !stack.slice(0, messageIndex).includes('\n')
  return isInFirstLine && /^(\w*(?:\n\s+at |$))/.test(stack.slice(messageIndex + message.length))
}

/**
 * The global `Headers` is not referenced, since that loads the whole `fetch` implementation.
 * @param {any} value
 */
function isHeaders(value) {
  return value[Symbol.toStringTag] === 'Headers'
}

/** @param {unknown} value */
function isSequence(value) {
  return Array.isArray(value) || types.isSet(value)
}

/** @param {any} value */
function hasCustomJson(value) {
  return typeof value.toJSON === 'function' && !isError(value)
}

/** @param {unknown} value */
function isBinary(value) {
  return types.isUint8Array(value) || types.isArrayBuffer(value)
}

/** @param {unknown} encoded */
function toJsonData(encoded) {
  if (typeof encoded === 'string') return encoded
  const json = JSON.stringify(encoded)
  return json === undefined ? undefined : JSON.parse(json)
}

/** @param {any} binary */
function toBuffer(binary) {
  return types.isArrayBuffer(binary)
    ? Buffer.from(binary)
    : Buffer.from(binary.buffer, binary.byteOffset, binary.byteLength)
}

/**
 * Latin-1 maps each byte to one character, so data that is not UTF-8 survives a redaction.
 * @param {Buffer} bytes
 */
function getEncoding(bytes) {
  return isUtf8(bytes) ? 'utf8' : 'latin1'
}

/** @param {Buffer} bytes */
function decodeBytes(bytes) {
  return bytes.toString(getEncoding(bytes))
}

/**
 * @param {Uint8Array | ArrayBuffer} original
 * @param {string} text
 */
function restoreBytes(original, text) {
  const bytes = Buffer.from(text, getEncoding(toBuffer(original)))
  if (Buffer.isBuffer(original)) return bytes
  const array = new Uint8Array(bytes)
  return types.isArrayBuffer(original) ? array.buffer : array
}

module.exports = { encodeValue, restoreValue }
