'use strict'
// Hooks that are JavaScript functions. They never cross into Rust: the addon requests each one by its id.

const { mergePayloadFields, restoreValueType } = require('./call.js')

const { createConfigSerializationError, getErrorMessage, isError } = require('./errors.js')
const { joinJsonParts, matchesJsonParts } = require('./json-parts.js')
const { loadNative } = require('./native.js')

const { CallbackOutcome } = loadNative()

/** @import { Call, SerializedCall } from './call.js' */
/** @import { CallbackStep, FunctionStep } from './messages' */
/**
 * @typedef {object} Completion
 * @property {import('./binding').CallbackOutcome} outcome
 * @property {string} text the return value as JSON, or the error message
 */
/** @typedef {(signal?: AbortSignal) => unknown} BoundFunction */

/** @type {typeof import('./copy.js').copyValue | undefined} */
let copyValue

/** The callbacks and host handlers of one runner. */
class CallbackRegistry {
  /** @type {Map<number, Function>} */
  #callbacksById = new Map()
  #lastCallbackId = 0
  #hostHandlers

  /** @param {import('..').HostHandlers} hostHandlers */
  constructor(hostHandlers) {
    this.#hostHandlers = hostHandlers
  }

  /**
   * Registers each function in `config`, and returns `config` as JSON with each function replaced by its id.
   * @param {unknown} config
   */
  serializeConfig(config) {
    /** @type {number[]} */
    const callbackIds = []
    /** @type {(key: string, value: unknown) => unknown} */
    const replaceValue = (_key, value) => {
      if (typeof value === 'number') return replaceNonFiniteNumber(value)
      if (typeof value !== 'function') return value
      this.#lastCallbackId += 1
      const callbackId = this.#lastCallbackId
      this.#callbacksById.set(callbackId, value)
      callbackIds.push(callbackId)
      // An anonymous function is named after its property, `handler`.
      return { $callback: callbackId, $name: value.name === 'handler' ? '' : value.name }
    }
    try {
      const json = JSON.stringify(config, replaceValue, 2)
      return { json, callbackIds }
    } catch (error) {
      throw createConfigSerializationError(error)
    }
  }

  /** @param {number[]} callbackIds */
  deleteCallbacks(callbackIds) {
    for (const callbackId of callbackIds) this.#callbacksById.delete(callbackId)
  }

  /**
   * Binds the function that `step` requests to its arguments. The result stays valid after `deleteCallbacks`.
   * @param {FunctionStep} step
   * @param {Call} call
   * @param {SerializedCall} serializedCall
   * @returns {BoundFunction}
   */
  bindFunction(step, call, serializedCall) {
    if (step.type === 'hostHandler') {
      const handler = /** @type {Function} */ (this.#hostHandlers[step.handlerType])
      return (signal) => handler.call(this.#hostHandlers, step.request, { signal })
    }
    const callback = /** @type {Function} */ (this.#callbacksById.get(step.callbackId))
    const { input = serializedCall.input, output = serializedCall.output } = step
    const originalTexts = { input, output }
    return (signal) => {
      const argument = createCallbackArgument(step, call, signal)
      const result = callback(argument)
      if (!isThenable(result)) return normalizeCallbackResult(result, argument, originalTexts)
      return result.then((value) => normalizeCallbackResult(value, argument, originalTexts))
    }
  }
}

/**
 * `JSON.stringify` writes `null` for a non-finite number, which the config parser would treat as an absent value.
 * @param {number} value
 */
function replaceNonFiniteNumber(value) {
  if (Number.isFinite(value)) return value
  return Number.isNaN(value) ? 'NaN' : Math.sign(value) * Number.MAX_VALUE
}

/**
 * @param {CallbackStep} step
 * @param {Call} call
 * @param {AbortSignal | undefined} signal
 */
function createCallbackArgument(step, call, signal) {
  const argument = step.fields ?? mergePayloadFields(call)
  argument.event = step.event
  if (step.isRecheck) argument.recheck = true
  else if ('recheck' in argument) delete argument.recheck
  if (call.event.toolPayloadKeys) {
    argument.toolName = call.toolName
    argument.input = createCallbackValue(call.input, step.input)
    argument.output = createCallbackValue(call.output, step.output)
    argument.isError = call.isError
  }
  if (signal) argument.signal = signal
  return argument
}

/**
 * Never returns the caller's object, which a callback that fails could otherwise leave half modified.
 * @param {unknown} originalValue
 * @param {string | undefined} rewrittenText
 */
function createCallbackValue(originalValue, rewrittenText) {
  if (rewrittenText !== undefined || typeof originalValue !== 'object')
    return restoreValueType(originalValue, rewrittenText)
  copyValue ??= require('./copy.js').copyValue
  return copyValue(originalValue)
}

/**
 * Adds what `JSON.stringify(result)` would omit: an inherited `decision` or `reason`, and any in-place mutation of
 * `argument.input` or `argument.output`, which later hooks must receive as a rewrite.
 * @param {any} result
 * @param {Record<string, unknown>} argument
 * @param {Omit<SerializedCall, 'fields'>} originalTexts the serialized input and output before the callback ran
 */
function normalizeCallbackResult(result, argument, originalTexts) {
  const isInvalidType = result !== undefined && (typeof result !== 'object' || Array.isArray(result))
  if (isInvalidType) return result

  let normalizedResult = result
  if (result) {
    normalizedResult = {
      ...result,
      decision: result.decision,
      reason: isError(result.reason) ? result.reason.message : result.reason,
    }
  }
  for (const key of /** @type {const} */ (['input', 'output'])) {
    const value = argument[key]
    if (typeof value !== 'object' || normalizedResult?.[key] !== undefined) continue
    if (matchesJsonParts(value, originalTexts[key])) continue
    const currentText = JSON.stringify(value)
    const originalText = joinJsonParts(originalTexts[key])
    if (currentText === originalText) continue
    // An earlier hook's rewrite may differ from `currentText` in formatting only.
    if (currentText === JSON.stringify(restoreValueType(value, originalText))) continue
    normalizedResult = { ...normalizedResult, [key]: currentText }
  }
  return normalizedResult
}

/**
 * @param {any} value
 * @returns {value is PromiseLike<unknown>}
 */
function isThenable(value) {
  return typeof value?.then === 'function'
}

/**
 * @param {unknown} error
 * @returns {Completion}
 */
function createThrowCompletion(error) {
  return { outcome: CallbackOutcome.Threw, text: getErrorMessage(error) }
}

/**
 * @param {unknown} value
 * @returns {Completion}
 */
function createReturnCompletion(value) {
  try {
    return { outcome: CallbackOutcome.Returned, text: JSON.stringify(value) ?? '' }
  } catch {
    // A blocking decision applies even if the rest of the value cannot be serialized.
    const { decision, reason } = Object(value)
    const text = JSON.stringify({ decision: String(decision), reason: reason && getErrorMessage(reason) })
    return { outcome: CallbackOutcome.Unserializable, text }
  }
}

/**
 * @param {BoundFunction} boundFunction
 * @returns {Completion}
 */
function invokeSync(boundFunction) {
  try {
    const value = boundFunction()
    if (!isThenable(value)) return createReturnCompletion(value)
    // Nothing awaits this promise, and an unhandled rejection would terminate the host.
    value.then(undefined, () => {})
    return { outcome: CallbackOutcome.PromiseInSyncCall, text: '' }
  } catch (error) {
    return createThrowCompletion(error)
  }
}

/**
 * @param {BoundFunction} boundFunction
 * @param {FunctionStep} step
 * @param {AbortSignal} [signal]
 * @returns {Completion | Promise<Completion>}
 */
function invokeAsync(boundFunction, step, signal) {
  try {
    const value = boundFunction(signal)
    return isThenable(value) ? waitForCompletion(value, step, signal) : createReturnCompletion(value)
  } catch (error) {
    return createThrowCompletion(error)
  }
}

/**
 * Resolves when `pendingValue` settles, `timeoutMs` elapses or `signal` aborts, whichever happens first.
 * @param {PromiseLike<unknown>} pendingValue
 * @param {FunctionStep} step
 * @param {AbortSignal | undefined} signal
 */
function waitForCompletion(pendingValue, { timeoutMs, isBackground }, signal) {
  /** @type {PromiseWithResolvers<Completion>} */
  const { promise, resolve } = Promise.withResolvers()
  const timer = setTimeout(stopWaiting, timeoutMs)
  if (isBackground) timer.unref()

  /** @param {Completion} completion */
  function complete(completion) {
    clearTimeout(timer)
    signal?.removeEventListener('abort', stopWaiting)
    resolve(completion)
  }

  function stopWaiting() {
    if (signal?.aborted) complete({ outcome: CallbackOutcome.Threw, text: 'aborted' })
    else complete({ outcome: CallbackOutcome.TimedOut, text: '' })
  }

  signal?.addEventListener('abort', stopWaiting)
  if (signal?.aborted) stopWaiting()
  Promise.resolve(pendingValue).then(createReturnCompletion).catch(createThrowCompletion).then(complete)
  return promise
}

exports.CallbackRegistry = CallbackRegistry
exports.invokeAsync = invokeAsync
exports.invokeSync = invokeSync
