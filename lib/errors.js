'use strict'
// Errors are created here instead of in Rust, so that they belong to the caller's realm.

/** @param {string} message */
function createArgumentError(message) {
  return Object.assign(new TypeError(message), { code: 'HOOK_ARGUMENT' })
}

/** @param {import('..').Diagnostic[]} diagnostics */
function createConfigError(diagnostics) {
  const { file, line, column } = diagnostics.find(({ severity }) => severity === 'error') ?? diagnostics[0]
  const message = ['Invalid hook config', ...diagnostics.map(({ text }) => text)].join('\n\n')
  return Object.assign(new Error(message), { code: 'HOOK_CONFIG', file, line, column, diagnostics })
}

/** @param {unknown} thrown what `JSON.stringify` threw for a config */
function createConfigSerializationError(thrown) {
  return Object.assign(new Error(`Invalid hook config: ${getErrorMessage(thrown)}`), { code: 'HOOK_CONFIG' })
}

/** @param {AbortSignal} signal */
function createAbortError(signal) {
  const error = new Error('The hooks were aborted', { cause: signal.reason })
  return Object.assign(error, { name: 'AbortError', code: 'ABORT_ERR' })
}

/** @param {import('..').HookResult} result */
function createDeniedError(result) {
  const { reason, decision } = result
  return Object.assign(new Error(reason), { code: 'HOOK_DENIED', reason, decision, result })
}

/**
 * `Error.isError` accepts errors from other realms. `instanceof` accepts objects that only inherit from `Error`.
 * @param {unknown} value
 * @returns {value is Error}
 */
function isError(value) {
  return typeof value === 'object' && (Error.isError(value) || value instanceof Error)
}

/** @param {unknown} thrown */
function getErrorMessage(thrown) {
  if (isError(thrown)) return String(thrown.message)
  return require('node:util').format('%s', thrown)
}

module.exports = {
  createAbortError,
  createArgumentError,
  createConfigError,
  createConfigSerializationError,
  createDeniedError,
  getErrorMessage,
  isError,
}
