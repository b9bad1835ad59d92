'use strict'
// Waits for a runner's background hooks, background callbacks and batched events, and cancels them at a deadline.

/** @import { NativeRunner } from './binding' */
/** @typedef {InstanceType<typeof import('./driver.js').Driver>} Driver */

/** `setTimeout` treats a longer delay as 1 ms. */
const MAX_TIMER_MS = 2 ** 31 - 1
/** Half of it passes between SIGTERM and SIGKILL. */
const TERMINATION_TIME_MS = 250
/** Bounds the wait for cancelled work, such as a process in uninterruptible sleep. */
const CANCELLATION_TIMEOUT_MS = 1000

/**
 * @param {NativeRunner} nativeRunner
 * @param {Driver} driver
 */
async function flushRunner(nativeRunner, driver) {
  await driver.waitForBackgroundCallbacks()
  await nativeRunner.flush()
}

/**
 * @param {NativeRunner} nativeRunner
 * @param {Driver} driver
 * @param {number} timeoutMs
 */
async function closeRunner(nativeRunner, driver, timeoutMs) {
  if (timeoutMs > MAX_TIMER_MS) await flushRunner(nativeRunner, driver)
  else await flushWithTimeout(nativeRunner, driver, timeoutMs)
  await nativeRunner.releaseWarmProcesses()
}

/**
 * @param {NativeRunner} nativeRunner
 * @param {Driver} driver
 * @param {number} timeoutMs
 */
async function flushWithTimeout(nativeRunner, driver, timeoutMs) {
  let isCancelled = false
  // A slow callback must not use up the time of the batches. It may cause more events, hence the second flush.
  const firstFlush = nativeRunner.flush()
  const secondFlush = driver.waitForBackgroundCallbacks().then((callCount) => {
    return callCount > 0 && !isCancelled ? nativeRunner.flush() : undefined
  })
  const work = Promise.all([firstFlush, secondFlush])
  // Cancellation starts before the deadline, since ending a process tree takes time.
  const terminationTimeMs = Math.min(TERMINATION_TIME_MS, timeoutMs / 4)
  if (await waitWithTimeout(work, timeoutMs - terminationTimeMs)) return

  isCancelled = true
  driver.cancelBackgroundCallbacks()
  nativeRunner.cancelBackgroundWork(Math.floor(terminationTimeMs / 2))
  await waitWithTimeout(work, CANCELLATION_TIMEOUT_MS)
}

/**
 * Resolves to whether `work` settled within `timeoutMs`.
 * @param {Promise<unknown>} work
 * @param {number} timeoutMs
 */
function waitWithTimeout(work, timeoutMs) {
  /** @type {PromiseWithResolvers<boolean>} */
  const { promise, resolve } = Promise.withResolvers()
  const timer = setTimeout(resolve, timeoutMs, false)
  return Promise.race([work.then(() => true), promise]).finally(() => clearTimeout(timer))
}

module.exports = { closeRunner, flushRunner }
