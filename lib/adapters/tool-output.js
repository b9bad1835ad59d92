'use strict'
// Runs the `PostToolUse` hooks on what a wrapped tool returns, yields or throws, and keeps the type of that value.

const { isGeneratorObject } = require('node:util/types')
const { restoreValueType, serializeValue } = require('../call.js')
const { loadNative } = require('../native.js')
const { describeThrownValue } = require('./thrown-value.js')
const { isStream, joinChunks, readChunks, recreateStream } = require('./tool-stream.js')
const { encodeValue, restoreValue } = require('./tool-value.js')

const { MAX_PAYLOAD_BYTES, OutputAccess } = loadNative()

/** @import { AsyncContext, WrapOptions } from '../..' */
/**
 * @typedef {object} WrappedTool
 * @property {import('../runner.js').HookRunner} runner
 * @property {import('../driver.js').Driver} driver
 * @property {string} name
 * @property {WrapOptions} options
 */
/**
 * One call of a tool that the `PreToolUse` hooks have allowed.
 * @typedef {object} ToolExecution
 * @property {WrappedTool} tool
 * @property {unknown} input includes the hooks' rewrites
 * @property {AsyncContext} context
 * @property {number} startTime
 */

/**
 * @param {ToolExecution} execution
 * @param {any} output
 */
async function filterReturnValue(execution, output) {
  if (typeof output !== 'object' || output === null) return filterValue(execution, output)
  const { driver, name, options } = execution.tool
  const access = driver.getOutputAccess(name, false)
  const isAsyncIterable = typeof output[Symbol.asyncIterator] === 'function'

  if (isStream(output) || (isGeneratorObject(output) && !isAsyncIterable)) {
    if (access === OutputAccess.Rewrite) return filterBuffered(execution, output)
    // Reading the value would consume it.
    await runPostToolHooks(execution, '', false)
    return output
  }
  const isObserved = access !== OutputAccess.None || options.onResult !== undefined
  if (!isAsyncIterable) return isObserved ? filterValue(execution, output) : output
  const isErrorObserved = driver.getOutputAccess(name, true) !== OutputAccess.None
  return isObserved || isErrorObserved ? filterGenerator(execution, output) : output
}

/**
 * Returns `output` itself, or the hooks' rewrite of it.
 * @param {ToolExecution} execution
 * @param {unknown} output
 */
async function filterValue(execution, output) {
  const encoded = encodeValue(output)
  const rewrite = await runPostToolHooks(execution, encoded, false)
  return rewrite === undefined ? output : restoreValue(output, encoded, restoreValueType(encoded, rewrite))
}

/**
 * Reads a stream or a synchronous generator to its end, and returns a new one with the filtered chunks.
 * @param {ToolExecution} execution
 * @param {any} source
 */
async function filterBuffered(execution, source) {
  let returnValue
  function* readGenerator() {
    returnValue = yield* source
  }
  const pendingChunks = readChunks(isStream(source) ? source : readGenerator())
  const { chunks, isTruncated } = await pendingChunks.catch((error) => throwFilteredError(execution, error))
  let outputs = isStream(source) ? joinChunks(chunks) : chunks
  // The runner withholds an output of this size, and reports why.
  if (isTruncated) outputs = [' '.repeat(MAX_PAYLOAD_BYTES + 1)]
  const filteredChunks = []
  for (const output of outputs) filteredChunks.push(await filterValue(execution, output))
  if (isStream(source)) return recreateStream(source, filteredChunks)
  return createGenerator(
    filteredChunks,
    returnValue === undefined ? undefined : await filterValue(execution, returnValue),
  )
}

/**
 * @param {unknown[]} values
 * @param {unknown} returnValue
 */
function* createGenerator(values, returnValue) {
  yield* values
  return returnValue
}

/**
 * Runs the hooks on each value of `generator`, and on its error.
 * @param {ToolExecution} execution
 * @param {AsyncIterable<unknown>} generator
 */
async function* filterGenerator(execution, generator) {
  for await (const output of filterGeneratorError(execution, generator)) yield await filterValue(execution, output)
}

/**
 * Separate from `filterGenerator`, so that an error from the hooks is not treated as an error of the tool.
 * @param {ToolExecution} execution
 * @param {AsyncIterable<unknown>} generator
 */
async function* filterGeneratorError(execution, generator) {
  try {
    yield* generator
  } catch (error) {
    await throwFilteredError(execution, error)
  }
}

/**
 * Throws `error` with the hooks' rewrite of its text applied.
 * @param {ToolExecution} execution
 * @param {unknown} error
 * @returns {Promise<never>}
 */
async function throwFilteredError(execution, error) {
  const { text, applyRewrite } = describeThrownValue(error)
  const rewrite = await runPostToolHooks(execution, text, true)
  throw rewrite === undefined ? error : applyRewrite(rewrite)
}

/**
 * Returns the rewritten output as text, or `undefined` if no hook changed it.
 * @param {ToolExecution} execution
 * @param {unknown} output
 * @param {boolean} isError
 */
async function runPostToolHooks({ tool, input, context, startTime }, output, isError) {
  const durationMs = Math.round(performance.now() - startTime)
  const result = await tool.runner.runPostToolUseAsync(tool.name, input, output, isError, { ...context, durationMs })
  const mayBeRewritten = result.hooks.some(({ status }) => status !== 'ok' && status !== 'queued')
  const isRewritten = mayBeRewritten && result.output !== serializeValue(output, 'output')
  const rewrite = isRewritten ? result.output : undefined
  await tool.options.onResult?.(result, 'PostToolUse')
  return rewrite
}

module.exports = { filterGenerator, filterReturnValue, throwFilteredError }
