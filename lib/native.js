'use strict'
// Loads the addon through the generated loader, binding.js.

const { join } = require('node:path')

/** The directory of the scripts that warm Node and Python processes start with. */
const BOOTSTRAP_DIRECTORY = join(__dirname, 'bootstrap')

/** @type {typeof import('./binding') | undefined} */
let native

/** Loads the addon on first use, so that `require('hook-runner')` stays cheap. */
function loadNative() {
  native ??= requireBundledBinary() ?? requireBinding()
  return native
}

/**
 * Compiling the generated loader takes longer than loading the addon, so the most common case bypasses it.
 * @returns {typeof import('./binding') | undefined}
 */
function requireBundledBinary() {
  const abiSuffix = { linux: '-gnu', win32: '-msvc' }[String(process.platform)] ?? ''
  try {
    return require(join(__dirname, `hook-runner.${process.platform}-${process.arch}${abiSuffix}.node`))
  } catch {
    return undefined
  }
}

/** @returns {typeof import('./binding')} */
function requireBinding() {
  try {
    // The path is computed, so that bundlers do not follow it to every platform's `.node` file.
    return require(join(__dirname, 'binding.js'))
  } catch (error) {
    const message =
      `hook-runner has no working binary for ${process.platform}-${process.arch}. ` +
      'Run `npm run build` in a checkout on this platform (it needs Rust 1.100 or later), ' +
      'or install from git without --ignore-scripts.'
    // The loader's own message blames an npm bug. Its `cause` chain holds the error for each candidate binary.
    const cause = /** @type {Error} */ (error).cause ?? error
    throw Object.assign(new Error(message, { cause }), { code: 'HOOK_NATIVE' })
  }
}

module.exports = { BOOTSTRAP_DIRECTORY, loadNative }
