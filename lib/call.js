'use strict'
// Validates a call's arguments, serializes them for the addon, and converts results back to the caller's types.

const { isUint8Array } = require('node:util/types')
const { createArgumentError, getErrorMessage, isError } = require('./errors.js')
const { joinJsonParts, splitIntoJsonParts } = require('./json-parts.js')
const { loadNative } = require('./native.js')

/** @import { AsyncContext, HookResult } from '..' */
/** @import { JsonParts } from './json-parts.js' */
/** @import { EventDescription, EventLookup } from './messages' */
/**
 * @typedef {object} Call
 * @property {EventDescription} event
 * @property {string | undefined} toolName
 * @property {unknown} input
 * @property {unknown} output
 * @property {boolean} isError
 * @property {Record<string, unknown> | undefined} fields the remaining payload fields
 * @property {AsyncContext | undefined} context
 */
/** @typedef {{ input: string | JsonParts, output: string, fields: string }} SerializedCall */

/** @type {Map<string, EventDescription>} */
const eventsByAlias = new Map()

/** @param {string} alias an event's name or any alias of it */
function getEvent(alias) {
  const cachedEvent = eventsByAlias.get(alias)
  if (cachedEvent) return cachedEvent
  if (typeof alias !== 'string') throw createArgumentError('The event must be a string')
  /** @type {EventLookup} */
  const lookup = JSON.parse(loadNative().describeEvent(alias))
  if (lookup.type === 'unknown') throw createArgumentError(lookup.message)
  eventsByAlias.set(alias, lookup)
  return lookup
}

/**
 * Throws unless `value` is `undefined`, `null` or of `expectedType`.
 * @param {unknown} value
 * @param {string} name
 * @param {'string' | 'number' | 'object'} expectedType
 */
function validateOptional(value, name, expectedType) {
  if (value === undefined || value === null || typeof value === expectedType) return
  const article = expectedType === 'object' ? 'an' : 'a'
  throw createArgumentError(`${name} must be ${article} ${expectedType}, not ${typeof value}`)
}

/** @param {AsyncContext | undefined} context */
function validateContext(context) {
  if (context === undefined || context === null) return
  validateOptional(context, 'context', 'object')
  validateOptional(context.sessionId, 'sessionId', 'string')
  validateOptional(context.cwd, 'cwd', 'string')
  validateOptional(context.turnNumber, 'turnNumber', 'number')
  validateOptional(context.toolUseId, 'toolUseId', 'string')
  if (context.signal && typeof context.signal.addEventListener !== 'function') {
    throw createArgumentError('signal must be an AbortSignal')
  }
}

/**
 * @param {string} eventName
 * @param {unknown} toolName
 * @param {unknown} input
 * @param {unknown} output
 * @param {unknown} hasFailed the public `isError` argument
 * @param {AsyncContext} [context]
 * @returns {Call}
 */
function createToolCall(eventName, toolName, input, output, hasFailed, context) {
  if (typeof toolName !== 'string') {
    throw createArgumentError(`The tool's name must be a string, not ${typeof toolName}`)
  }
  if (typeof hasFailed === 'object' && hasFailed !== null && !isError(hasFailed)) {
    throw createArgumentError('isError must be a boolean; the context follows it')
  }
  validateContext(context)
  return {
    event: getEvent(eventName),
    toolName,
    input,
    output: normalizeOutput(output),
    isError: Boolean(hasFailed),
    fields: undefined,
    context: context ?? undefined,
  }
}

/**
 * The JSON of an error or of bytes would hide their text from the hooks.
 * @param {unknown} output
 */
function normalizeOutput(output) {
  if (typeof output !== 'object') return output
  if (isError(output)) return output.message
  return isUint8Array(output) ? new TextDecoder().decode(output) : output
}

/**
 * @param {string} eventName
 * @param {Record<string, any> | undefined} payload
 * @param {AsyncContext} [explicitContext]
 * @returns {Call}
 */
function createEventCall(eventName, payload, explicitContext) {
  const event = getEvent(eventName)
  validateOptional(payload, 'payload', 'object')
  validateContext(explicitContext)
  const context = mergeContext(payload ?? {}, explicitContext ?? {})
  validateContext(context)

  const keys = event.toolPayloadKeys
  if (!keys) {
    return { event, toolName: undefined, input: undefined, output: undefined, isError: false, fields: payload, context }
  }
  const toolName = getFirstValue(payload, keys.toolName)
  const input = getFirstValue(payload, keys.input)
  const fields = omitToolFields(payload ?? {}, keys)
  /** @type {unknown} */
  let output = getFirstValue(payload, keys.output)
  let hasFailed = getFirstValue(payload, keys.isError)
  if (keys.failureMessage !== null) {
    output ??= fields[keys.failureMessage]
    hasFailed ||= true
  }
  const call = createToolCall(eventName, toolName, input, output, hasFailed, context)
  call.fields = fields
  return call
}

/**
 * The payload may also hold context fields. A defined value in `explicitContext` takes precedence.
 * @param {Record<string, any>} payload
 * @param {AsyncContext} explicitContext
 * @returns {AsyncContext}
 */
function mergeContext({ sessionId, cwd, turnNumber, toolUseId }, explicitContext) {
  const definedEntries = Object.entries(explicitContext).filter(([, value]) => value !== undefined)
  return { sessionId, cwd, turnNumber, toolUseId, ...Object.fromEntries(definedEntries) }
}

/**
 * Returns the value of the first of `keys` that is neither `undefined` nor `null`.
 * @param {Record<string, unknown> | undefined} payload
 * @param {string[]} keys
 */
function getFirstValue(payload, keys) {
  for (const key of keys) {
    const value = payload?.[key]
    if (value !== undefined && value !== null) return value
  }
  return undefined
}

/**
 * @param {Record<string, unknown>} payload
 * @param {import('./messages').ToolPayloadKeys} keys
 */
function omitToolFields(payload, keys) {
  /** @type {[string, unknown][]} */
  const entries = []
  for (const key of Object.keys(payload)) {
    const isToolField =
      keys.toolName.includes(key) || keys.input.includes(key) || keys.output.includes(key) || keys.isError.includes(key)
    if (!isToolField) entries.push([key, payload[key]])
  }
  return Object.fromEntries(entries)
}

/**
 * Returns a string unchanged, and any other value as JSON.
 * @param {unknown} value
 * @param {string} name identifies `value` in the error message
 */
function serializeValue(value, name) {
  return joinJsonParts(serializeToParts(value, name))
}

/**
 * Like `serializeValue`, but does not join the `JsonParts` of an object with long strings.
 * @param {unknown} value
 * @param {string} name
 */
function serializeToParts(value, name) {
  if (typeof value === 'string') return value
  try {
    return splitIntoJsonParts(value) ?? JSON.stringify(value) ?? ''
  } catch (error) {
    throw createArgumentError(`${name} cannot be serialized as JSON: ${getErrorMessage(error)}`)
  }
}

/**
 * Returns the payload fields and the context, without `signal`, as one new object.
 * @param {Call} call
 */
function mergePayloadFields({ fields, context }) {
  /** @type {Record<string, unknown>} */
  const mergedFields = {}
  for (const source of /** @type {Record<string, unknown>[]} */ ([fields, context])) {
    for (const key in source) {
      const value = source[key]
      if (key === 'signal' || value === undefined) continue
      mergedFields[key] = isError(value) ? value.message : value
    }
  }
  return mergedFields
}

/**
 * @param {Call} call
 * @returns {SerializedCall}
 */
function serializeCall(call) {
  const input = serializeToParts(call.input, 'input')
  const output = serializeValue(call.output, 'output')
  const fields = call.fields || call.context ? serializeValue(mergePayloadFields(call), 'payload') : '{}'
  return { input, output, fields }
}

/**
 * Converts `rewrittenText` to the type of `originalValue`. Without a rewrite, returns `originalValue` itself.
 * @param {unknown} originalValue
 * @param {string | undefined} rewrittenText
 */
function restoreValueType(originalValue, rewrittenText) {
  if (rewrittenText === undefined) return originalValue
  if (typeof originalValue === 'string') return rewrittenText
  try {
    return JSON.parse(rewrittenText)
  } catch {
    return rewrittenText
  }
}

/**
 * Returns the result of a call that no hook matches, without a second call into the addon.
 * @param {Call} call
 * @returns {HookResult}
 */
function createEmptyResult({ event, input, output }) {
  /** @type {HookResult} */
  const result = {
    allow: true,
    allowed: true,
    denied: false,
    decision: 'none',
    messages: [],
    context: [],
    notices: [],
    input,
    hooks: [],
  }
  if (event.isPostTool) result.output = serializeValue(output, 'output')
  return result
}

module.exports = {
  createEmptyResult,
  createEventCall,
  createToolCall,
  mergePayloadFields,
  normalizeOutput,
  restoreValueType,
  serializeCall,
  serializeValue,
  validateOptional,
}
