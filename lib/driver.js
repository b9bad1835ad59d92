'use strict'
// Drives the addon's state machine through one call, either synchronously or without blocking the event loop.

const { channel } = require('node:diagnostics_channel')
const { resolve: resolvePath } = require('node:path')
const { createEmptyResult, restoreValueType, serializeCall } = require('./call.js')
const { invokeAsync, invokeSync } = require('./callbacks.js')
const { getWorkingDirectory, isNativeProcessEnv, serializeEnvironment } = require('./environment.js')
const { createAbortError } = require('./errors.js')
const { getMinimumLength } = require('./json-parts.js')
const { loadNative } = require('./native.js')

const { CallMode, MAX_PAYLOAD_BYTES, RequiredData, ValueFormat, shutDown } = loadNative()

/** @import { HookResult, RunMessage } from '..' */
/** @import { Call, SerializedCall } from './call.js' */
/** @import { DoneStep, FunctionStep, Step } from './messages' */
/**
 * @typedef {object} Run
 * @property {number} id
 * @property {Call} call
 * @property {SerializedCall} serializedCall
 * @property {(() => Promise<void>)[]} backgroundTasks started after the call has returned
 * @property {RunMessage} [message] set if a diagnostics channel has subscribers
 */

/** @type {SerializedCall} */
const OMITTED_PAYLOAD = { input: '', output: '', fields: '{}' }
const KEEP_ALIVE_INTERVAL_MS = 2 ** 30

const startChannel = channel('hook-runner:start')
const endChannel = channel('hook-runner:end')

let hasExitListener = false
let isExiting = false

/** `process.exit` skips the addon's cleanup hook. One listener serves all runners. */
function ensureExitListener() {
  if (hasExitListener) return
  hasExitListener = true
  process.on('exit', () => {
    isExiting = true
    shutDown()
  })
}

class Driver {
  #nativeRunner
  #callbacks
  #fixedCwd
  #envOverrides
  #lastEnvironmentBlock = ''
  #wasNativeProcessEnv = false
  #lastRunId = 0
  #activeRunCount = 0
  /** @type {number[]} */
  #releasedCallbackIds = []
  /** @type {Set<Promise<unknown>>} */
  #pendingBackgroundWork = new Set()
  /** @type {AbortController | undefined} */
  #backgroundController

  /**
   * @param {import('./binding').NativeRunner} nativeRunner
   * @param {import('./callbacks.js').CallbackRegistry} callbacks
   * @param {string | undefined} fixedCwd if `undefined`, each call uses the current working directory
   * @param {Record<string, string | undefined> | undefined} envOverrides
   */
  constructor(nativeRunner, callbacks, fixedCwd, envOverrides) {
    this.#nativeRunner = nativeRunner
    this.#callbacks = callbacks
    this.#fixedCwd = fixedCwd
    this.#envOverrides = envOverrides
  }

  /** Sends `process.env` to the addon if it has changed. */
  syncEnvironment() {
    const wasNative = this.#wasNativeProcessEnv
    const isNative = isNativeProcessEnv()
    this.#wasNativeProcessEnv = isNative
    if (isNative) {
      const mayHaveChanged = this.#nativeRunner.pollEnvironmentChange()
      if (wasNative && !mayHaveChanged) return
    }
    const block = serializeEnvironment(this.#envOverrides)
    if (block === this.#lastEnvironmentBlock) return
    this.#lastEnvironmentBlock = block
    this.#nativeRunner.setEnvironment(block)
  }

  /**
   * @param {string} toolName
   * @param {boolean} isError
   */
  getOutputAccess(toolName, isError) {
    this.syncEnvironment()
    return this.#nativeRunner.getOutputAccess(toolName, isError)
  }

  /**
   * Deletes the callbacks as soon as no active run can request them.
   * @param {number[]} callbackIds
   */
  releaseCallbacks(callbackIds) {
    this.#releasedCallbackIds.push(...callbackIds)
    this.#deleteReleasedCallbacks()
  }

  /** Resolves to the number of calls whose callbacks it waited for. */
  async waitForBackgroundCallbacks() {
    // The timers of background callbacks are unreferenced, but the process must stay alive while a caller waits.
    const keepAliveTimer = setInterval(() => {}, KEEP_ALIVE_INTERVAL_MS)
    const results = await Promise.all(this.#pendingBackgroundWork)
    clearInterval(keepAliveTimer)
    return results.length
  }

  /** Aborts the `signal` of the pending background callbacks, and stops waiting for them. */
  cancelBackgroundCallbacks() {
    this.#backgroundController?.abort()
    this.#backgroundController = undefined
  }

  /**
   * @param {Call} call
   * @returns {HookResult}
   */
  runSync(call) {
    const run = this.#startRun(call, CallMode.Sync)
    if (!run) return createEmptyResult(call)
    const nativeRunner = this.#nativeRunner
    try {
      let stepJson = nativeRunner.tryAdvanceRun(run.id)
      while (true) {
        /** @type {Step} */
        const step = JSON.parse(stepJson ?? nativeRunner.advanceRunBlocking(run.id))
        if ('allow' in step) return completeResult(run, step)
        if (step.isBackground) {
          this.#queueBackgroundTask(run, step)
          stepJson = nativeRunner.tryAdvanceRun(run.id)
          continue
        }
        const { outcome, text } = invokeSync(this.#bindFunction(run, step))
        stepJson = nativeRunner.resumeRun(run.id, step.hookIndex, outcome, text)
      }
    } finally {
      this.#endRun(run)
      // This call came from a later `exit` listener, so nothing else will wait for its background hooks.
      if (isExiting) shutDown()
    }
  }

  /**
   * @param {Call} call
   * @returns {HookResult | Promise<HookResult>}
   */
  runAsync(call) {
    const run = this.#startRun(call, CallMode.Async)
    if (!run) return createEmptyResult(call)
    return this.#driveRunAsync(run, call.context?.signal)
  }

  /**
   * @param {Run} run
   * @param {AbortSignal | undefined} signal
   */
  async #driveRunAsync(run, signal) {
    const nativeRunner = this.#nativeRunner
    try {
      let stepJson = nativeRunner.tryAdvanceRun(run.id)
      while (true) {
        stepJson ??= await this.#advanceOnThreadPool(run.id, signal)
        throwIfAborted(signal)
        /** @type {Step} */
        const step = JSON.parse(stepJson)
        if ('allow' in step) return completeResult(run, step)
        if (step.isBackground) {
          this.#queueBackgroundTask(run, step)
          stepJson = nativeRunner.tryAdvanceRun(run.id)
          continue
        }
        const { outcome, text } = await invokeAsync(this.#bindFunction(run, step), step, signal)
        throwIfAborted(signal)
        stepJson = nativeRunner.resumeRun(run.id, step.hookIndex, outcome, text)
      }
    } finally {
      this.#endRun(run)
    }
  }

  /**
   * After an abort, settles when the hook's processes have exited, or immediately if the run is still queued.
   * @param {number} runId
   * @param {AbortSignal | undefined} signal
   * @returns {Promise<string>}
   */
  #advanceOnThreadPool(runId, signal) {
    const pendingStep = this.#nativeRunner.advanceRunAsync(runId)
    if (!signal) return pendingStep

    /** @type {PromiseWithResolvers<string>} */
    const { promise, resolve, reject } = Promise.withResolvers()
    const cancelRun = () => {
      const isQueued = this.#nativeRunner.cancelRun(runId)
      if (isQueued) reject(createAbortError(signal))
    }
    // `events.addAbortListener` would throw for a signal-like object without `aborted`, which the API accepts.
    signal.addEventListener('abort', cancelRun, { once: true })
    pendingStep.finally(() => signal.removeEventListener('abort', cancelRun)).then(resolve, reject)
    if (signal.aborted) cancelRun()
    return promise
  }

  /**
   * @param {Call} call
   * @param {import('./binding').CallMode} mode
   * @returns {Run | undefined} `undefined` if no hook matches, in which case the call is complete
   */
  #startRun(call, mode) {
    const { event, toolName, context } = call
    throwIfAborted(context?.signal)
    const requiredData = this.#nativeRunner.beginCall(
      event.index,
      call.isError,
      toolName,
      context?.sessionId,
      context?.turnNumber,
      context?.toolUseId,
    )
    if (requiredData === RequiredData.None) return undefined
    if (requiredData === RequiredData.PayloadAndEnvironment) this.syncEnvironment()
    ensureExitListener()

    const run = this.#createRun(call, mode)
    this.#activeRunCount += 1
    if (startChannel.hasSubscribers || endChannel.hasSubscribers) this.#publishStart(run)
    return run
  }

  /**
   * @param {Call} call
   * @param {import('./binding').CallMode} mode
   * @returns {Run}
   */
  #createRun(call, mode) {
    const serializedCall = serializeCall(call)
    const { input, output, fields } = serializedCall
    // Avoids copying a payload that is certain to exceed the limit. The addon checks the exact byte count of the rest.
    const isTooLarge = getMinimumLength(input) + output.length + fields.length > MAX_PAYLOAD_BYTES
    const payload = isTooLarge ? OMITTED_PAYLOAD : serializedCall
    const baseDirectory = this.#fixedCwd ?? getWorkingDirectory()
    const cwd = call.context?.cwd ? resolvePath(baseDirectory, call.context.cwd) : baseDirectory

    // Wraps around at 2 ** 32, because the addon stores the id as a u32.
    this.#lastRunId = (this.#lastRunId + 1) >>> 0
    const id = this.#lastRunId
    this.#nativeRunner.createRun(
      id,
      mode,
      call.event.index,
      call.toolName ?? '',
      payload.input,
      getValueFormat(call.input, input),
      payload.output,
      getValueFormat(call.output, output),
      call.isError,
      payload.fields,
      cwd,
      isTooLarge,
    )
    return { id, call, serializedCall, backgroundTasks: [] }
  }

  /** @param {Run} run */
  #publishStart(run) {
    // Copied, so that the array belongs to the caller's realm.
    const hooks = [...this.#nativeRunner.listHookNames(run.id)]
    if (hooks.length === 0) return
    const { event, toolName, context } = run.call
    run.message = { event: event.name, toolName, sessionId: context?.sessionId, toolUseId: context?.toolUseId, hooks }
    startChannel.publish(run.message)
  }

  /**
   * @param {Run} run
   * @param {FunctionStep} step
   */
  #bindFunction(run, step) {
    return this.#callbacks.bindFunction(step, run.call, run.serializedCall)
  }

  /**
   * @param {Run} run
   * @param {FunctionStep} step
   */
  #queueBackgroundTask(run, step) {
    const boundFunction = this.#bindFunction(run, step)
    const { signal } = (this.#backgroundController ??= new AbortController())
    run.backgroundTasks.push(async () => {
      const { outcome, text } = await invokeAsync(boundFunction, step, signal)
      this.#nativeRunner.completeBackgroundHook(run.id, step.hookIndex, outcome, text)
    })
  }

  /** @param {Run} run */
  #endRun(run) {
    if (run.message) endChannel.publish(run.message)
    this.#activeRunCount -= 1
    this.#deleteReleasedCallbacks()
    if (run.backgroundTasks.length === 0) {
      this.#nativeRunner.releaseRun(run.id)
      return
    }
    const work = runBackgroundTasks(run.backgroundTasks).then(() => {
      this.#nativeRunner.releaseRun(run.id)
      this.#pendingBackgroundWork.delete(work)
    })
    this.#pendingBackgroundWork.add(work)
  }

  #deleteReleasedCallbacks() {
    if (this.#activeRunCount > 0 || this.#releasedCallbackIds.length === 0) return
    this.#callbacks.deleteCallbacks(this.#releasedCallbackIds)
    this.#releasedCallbackIds = []
  }
}

/** @param {AbortSignal | undefined} signal */
function throwIfAborted(signal) {
  if (signal?.aborted) throw createAbortError(signal)
}

/**
 * @param {unknown} value
 * @param {SerializedCall['input']} serializedValue
 */
function getValueFormat(value, serializedValue) {
  return typeof value === 'string' || serializedValue === '' ? ValueFormat.Text : ValueFormat.Json
}

/**
 * Starts `tasks` in a later iteration of the event loop, after the caller has received its result.
 * @param {Run['backgroundTasks']} tasks
 */
async function runBackgroundTasks(tasks) {
  await new Promise((resolve) => setImmediate(resolve))
  await Promise.allSettled(tasks.map((task) => task()))
}

/**
 * Adds the input and output, which the addon returns only if a hook rewrote them.
 * @param {Run} run
 * @param {DoneStep} step
 * @returns {HookResult}
 */
function completeResult({ call, serializedCall, message }, step) {
  /** @type {HookResult} */
  const result = step
  if (call.event.toolPayloadKeys) result.input = restoreValueType(call.input, step.input)
  if (result.output !== undefined) {
    require('./merge-output.js').recordOutputRewrite(result.messages, serializedCall.output, result.output)
  } else if (call.event.isPostTool) {
    result.output = serializedCall.output
  }
  if (message) {
    message.decision = result.decision
    message.records = result.hooks
  }
  return result
}

exports.Driver = Driver
