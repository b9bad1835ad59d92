'use strict'
// Preloaded into a warm Node process. Waits for a job request while Node starts the hook through its normal path.
// docs/architecture.md describes the protocol. This directory runs on the user's `node`: keep it valid on Node 18.

const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')

const REQUEST_FD = 3
const STATUS_FD = 4
const STARTUP_FD = 5
const READY_MARKER = 'R'
const STARTED_MARKER = 'S'

// Workers inherit preloads.
if (process.execArgv[0] === '--require') process.execArgv.splice(0, 2)
if (require('node:worker_threads').isMainThread) bootstrapProcess()
else delete require.cache[__filename]

function bootstrapProcess() {
  const { installIdleClock } = require('./clock.cjs')

  const { installEarlyStatus } = require('./early-status.cjs')
  const { canReadAhead, readAhead } = require('./read-ahead.cjs')
  const { closeHints } = require('./hints.cjs')
  const { collectGarbage, warmUpRuntime } = require('./warmup.cjs')

  const [, script] = fs.readFileSync(STARTUP_FD, 'utf8').split('\0')

  const graph = canReadAhead(script) ? readAhead(path.resolve(script), handleGraphLoaded) : undefined
  const runIdle = installIdleClock()
  const enableEarlyStatus = installEarlyStatus(
    () => graph?.hasEntrySettled() ?? false,
    (files) => graph?.collectHints(files) ?? '',
  )
  for (const file of Object.keys(require.cache)) delete require.cache[file]
  warmUpRuntime(STARTUP_FD, script)

  function waitForJob() {
    closeHints()
    collectGarbage()
    fs.writeSync(STATUS_FD, READY_MARKER)
    return applyJobRequest(runIdle(() => fs.readFileSync(REQUEST_FD, 'utf8')))
  }

  /** @param {string} statusPipePath */
  function reportStart(statusPipePath) {
    fs.writeSync(STATUS_FD, STARTED_MARKER)
    fs.closeSync(STATUS_FD)
    enableEarlyStatus(statusPipePath)
  }

  /** @param {() => boolean} isCurrent */
  function handleGraphLoaded(isCurrent) {
    const statusPipePath = waitForJob()
    if (!isCurrent()) process.exit(1)
    reportStart(statusPipePath)
  }

  // The runner passes a nonexistent script, so that Node cannot start the hook by itself, or none for inline source.
  if (process.argv[1] === undefined) {
    reportStart(waitForJob())
  } else if (graph) {
    interceptRunMain(() => graph.prepareEntry())
  } else {
    const statusPipePath = waitForJob()
    interceptRunMain(() => {
      reportStart(statusPipePath)
      return process.argv[1]
    })
  }
}

/**
 * Replaces `Module.runMain` for one read, which Node performs after its preloads. On a version that does not read it,
 * the start is never reported, and the runner falls back to a cold start.
 * @param {() => string} prepareEntry returns the script to run
 */
function interceptRunMain(prepareEntry) {
  const descriptor = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(Module, 'runMain'))
  Object.defineProperty(Module, 'runMain', {
    configurable: true,
    get() {
      Object.defineProperty(Module, 'runMain', descriptor)
      // A bound function adds no frame to stack traces.
      return descriptor.value.bind(Module, prepareEntry())
    },
  })
}

/**
 * Applies the request's arguments and variables to this process. A truncated request exits the process.
 * @param {string} request
 * @returns {string} the path at which the status pipe can be reopened
 */
function applyJobRequest(request) {
  const [argumentCount, variableCount, statusPipePath, inlineFlag, entry, ...trailingFields] = request.split('\0')
  const isComplete = trailingFields.length === Number(argumentCount) + 2 * Number(variableCount) + 1
  if (!isComplete) process.exit(1)

  const args = trailingFields.slice(0, Number(argumentCount))
  const variableFields = trailingFields.slice(args.length)
  for (let index = 0; index + 1 < variableFields.length; index += 2) {
    process.env[variableFields[index]] = variableFields[index + 1]
  }
  if (!inlineFlag) args.unshift(path.resolve(entry))
  process.argv.splice(1, Infinity, ...args)
  fs.closeSync(REQUEST_FD)
  return statusPipePath
}
