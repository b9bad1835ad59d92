'use strict'
// Changes V8 flags for a while. Each is back at its default before the hook runs.

const { setFlagsFromString } = require('node:v8')

/** Most of a larger graph is never called, and its bytecode would only take memory. */
let remainingEagerLength = 1024 * 1024

/**
 * @param {string} name a flag whose default is the opposite of `value`
 * @param {boolean} value
 * @returns {() => void} restores the default
 */
function setFlag(name, value) {
  setFlagsFromString(value ? `--${name}` : `--no-${name}`)
  return () => setFlagsFromString(value ? `--no-${name}` : `--${name}`)
}

/**
 * @template T
 * @param {string} name
 * @param {boolean} value
 * @param {() => T} action
 */
function runWithFlag(name, value, action) {
  const restoreFlag = setFlag(name, value)
  try {
    return action()
  } finally {
    restoreFlag()
  }
}

/**
 * V8 compiles a function at its first call. This makes it compile all functions of the next file at once.
 * @param {string} source the text of that file
 * @returns {() => void} restores lazy compilation
 */
function compileEagerly(source) {
  if (source.length > remainingEagerLength) return () => {}
  remainingEagerLength -= source.length
  return setFlag('lazy', false)
}

module.exports = { compileEagerly, runWithFlag }
