'use strict'
// Implements `HookRunner.mergeOutput`, which may receive the tool's original output instead of `result.output`.

const { normalizeOutput, serializeValue } = require('./call.js')
const { createArgumentError } = require('./errors.js')
const { loadNative } = require('./native.js')

/**
 * Keyed by the `messages` of a result. They cannot express a rewrite that is not a masked copy.
 * @type {WeakMap<string[], { originalOutput: string, rewrittenOutput: string }>}
 */
const rewritesByMessages = new WeakMap()

/**
 * @param {string[]} messages
 * @param {string} originalOutput
 * @param {string} rewrittenOutput
 */
function recordOutputRewrite(messages, originalOutput, rewrittenOutput) {
  rewritesByMessages.set(messages, { originalOutput, rewrittenOutput })
}

/**
 * @param {string[]} messages
 * @param {unknown} toolOutput
 * @param {boolean} isError
 */
function mergeOutput(messages, toolOutput, isError) {
  if (!Array.isArray(messages)) throw createArgumentError('messages must be an array')
  let output = serializeValue(normalizeOutput(toolOutput), 'output')
  const rewrite = rewritesByMessages.get(messages)
  if (rewrite?.originalOutput === output) output = rewrite.rewrittenOutput
  if (messages.length === 0) return output
  return loadNative().mergeOutput(messages.map(String), output, isError)
}

module.exports = { mergeOutput, recordOutputRewrite }
