'use strict'
// Node takes longer to exit than a small hook takes to run, so the exit code is reported as soon as it is final.

const { constants, openSync, writeSync } = require('node:fs')

/** A pipe delivers this much in one piece. */
const MAX_REPORT_BYTES = 4096

/**
 * Intercepts `process.exit` and the `exit` event.
 * @param {() => boolean} hasEntrySettled if a top-level await never settled, Node changes the exit code after `exit`
 * @param {(loadedFiles: string[]) => string} collectHints
 * @returns {(statusPipePath: string) => void} enables reporting; call it when the hook starts
 */
function installEarlyStatus(hasEntrySettled, collectHints) {
  const hostPid = process.ppid
  const moduleCache = require.cache
  let statusPipePath = ''

  /** @param {unknown} exitCode */
  function reportExitCode(exitCode) {
    // If the host has exited, `statusPipePath` may refer to a descriptor of another process.
    if (process.ppid !== hostPid) return
    const loadedFiles = Object.keys(moduleCache)
    // A native addon may still have buffers to flush.
    if (loadedFiles.some((file) => file.endsWith('.node'))) return
    try {
      const fd = openSync(statusPipePath, constants.O_WRONLY | constants.O_NONBLOCK)
      statusPipePath = ''
      const report = Buffer.from(`\0${collectHints(loadedFiles)}`)
      report[0] = Number(exitCode)
      writeSync(fd, report, 0, Math.min(report.length, MAX_REPORT_BYTES))
    } catch {
      // The runner then waits for the process to exit.
    }
  }

  const originalReallyExit = Reflect.get(process, 'reallyExit')
  /** @param {unknown} exitCode */
  function reportThenExit(exitCode) {
    reportExitCode(exitCode)
    originalReallyExit.call(process, exitCode)
  }
  Reflect.set(process, 'reallyExit', reportThenExit)

  const processPrototype = Object.getPrototypeOf(process)
  const emitterPrototype = Object.getPrototypeOf(processPrototype)
  const originalEmit = emitterPrototype.emit
  /** @type {(this: NodeJS.Process, ...args: any[]) => boolean} */
  const reportThenEmit = function (...args) {
    const [eventName, exitCode] = args
    // An uncaught exception also emits `exit`, always with code 1, and prints its stack trace afterwards.
    if (eventName === 'exit' && exitCode !== 1 && (isCommonJsEntry() || hasEntrySettled())) reportExitCode(exitCode)
    return emitterPrototype.emit.apply(this, args)
  }

  /** True if the hook has registered or patched anything that runs during exit. */
  function hasExitHandlers() {
    return (
      process.listenerCount('exit') > 0 ||
      emitterPrototype.emit !== originalEmit ||
      Reflect.get(process, 'reallyExit') !== reportThenExit
    )
  }

  // A getter instead of a wrapper, so that no frame of this file is on the stack while the hook's code runs.
  Object.defineProperty(processPrototype, 'emit', {
    configurable: true,
    get() {
      const canReport = !hasExitHandlers() && Reflect.get(process, '_exiting') && this === process
      return canReport ? reportThenEmit : emitterPrototype.emit
    },
    set(value) {
      Object.defineProperty(this, 'emit', { value, writable: true, enumerable: true, configurable: true })
    },
  })

  return function enableReporting(path) {
    statusPipePath = path
  }
}

function isCommonJsEntry() {
  return process.mainModule !== undefined || Reflect.get(globalThis, '__filename') === '[eval]'
}

module.exports = { installEarlyStatus }
