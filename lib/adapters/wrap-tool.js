'use strict'
// Wraps a tool's `execute` function in the `PreToolUse` and `PostToolUse` hooks.

const { createArgumentError, createDeniedError } = require('../errors.js')
const { filterReturnValue, filterGenerator, throwFilteredError } = require('./tool-output.js')

/** @import { AsyncContext, WrapOptions } from '../..' */
/** @import { ToolExecution, WrappedTool } from './tool-output.js' */

/**
 * @param {WrappedTool['runner']} runner
 * @param {WrappedTool['driver']} driver
 * @param {string} name
 * @param {(...args: any[]) => any} execute
 * @param {WrapOptions} options
 */
function wrapTool(runner, driver, name, execute, { onAsk, onResult, context, ...unknownOptions }) {
  const [unknownKey] = Object.keys(unknownOptions)
  if (unknownKey !== undefined) {
    throw createArgumentError(`wrapTool has no option \`${unknownKey}\`; it takes onAsk, onResult and context`)
  }
  if (typeof name !== 'string' || typeof execute !== 'function') {
    throw createArgumentError('wrapTool takes a name and a function')
  }
  const tool = { runner, driver, name, options: { onAsk, onResult, context } }

  // Frameworks detect a streaming tool by its synchronous return value, so it must not become a promise.
  if (Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]') {
    /** @type {(this: unknown, input: unknown, ...extraArgs: unknown[]) => AsyncGenerator<unknown>} */
    return async function* (input, ...extraArgs) {
      const execution = await runPreToolHooks(tool, input, extraArgs)
      yield* filterGenerator(execution, execute.call(this, execution.input, ...extraArgs))
    }
  }
  /** @type {(this: unknown, input: unknown, ...extraArgs: unknown[]) => Promise<unknown>} */
  return async function (input, ...extraArgs) {
    const execution = await runPreToolHooks(tool, input, extraArgs)
    const pendingOutput = Promise.try(() => execute.call(this, execution.input, ...extraArgs))
    const output = await pendingOutput.catch((error) => throwFilteredError(execution, error))
    return filterReturnValue(execution, output)
  }
}

/**
 * Agent frameworks pass the call's id and abort signal in an argument after the input, under different names.
 * @param {any[]} extraArgs
 * @returns {AsyncContext}
 */
function extractContext(extraArgs) {
  let signal
  let toolUseId
  for (const argument of extraArgs) {
    if (!argument) continue
    const signalCandidates = [argument.signal, argument.abortSignal]
    const idCandidates = [argument.toolUseId, argument.toolCallId, argument.toolCall?.callId]
    signal ??= signalCandidates.find((candidate) => candidate?.addEventListener)
    toolUseId ||= idCandidates.find((candidate) => typeof candidate === 'string')
  }
  return { signal, toolUseId: toolUseId || undefined }
}

/**
 * Throws a `HOOK_DENIED` error unless the hooks, or `onAsk`, allow the call.
 * @param {WrappedTool} tool
 * @param {unknown} originalInput
 * @param {unknown[]} extraArgs
 * @returns {Promise<ToolExecution>}
 */
async function runPreToolHooks(tool, originalInput, extraArgs) {
  const { onAsk, onResult } = tool.options
  const context = { ...extractContext(extraArgs), ...tool.options.context }
  const result = await tool.runner.runPreToolUseAsync(tool.name, originalInput, context)
  await onResult?.(result, 'PreToolUse')

  const { input, decision, reason = '' } = result
  let isAllowed = result.allow
  if (!isAllowed && decision === 'ask') {
    const approval = await onAsk?.({ toolName: tool.name, input, reason })
    isAllowed = approval === true
  }
  if (!isAllowed) throw createDeniedError(result)
  return { tool, input, context, startTime: performance.now() }
}

module.exports = { wrapTool }
