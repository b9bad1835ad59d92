'use strict'
// A hook that measures time from the process start must not observe the idle period.

/** @returns {<T>(wait: () => T) => T} calls `wait`, and hides its duration from the clocks */
function installIdleClock() {
  const { uptime } = process
  const { performance } = require('node:perf_hooks')
  const { mark, measure, now, timeOrigin } = performance
  let idleSeconds = 0

  const getActiveMs = () => now.call(performance) - idleSeconds * 1000
  process.uptime = () => uptime() - idleSeconds
  Object.defineProperties(Object.getPrototypeOf(performance), {
    now: { value: getActiveMs },
    timeOrigin: { get: () => timeOrigin + idleSeconds * 1000 },
    mark: { value: createMark },
    measure: { value: createMeasure },
  })

  /**
   * @param {string} name
   * @param {any} [options]
   */
  function createMark(name, options) {
    return mark.call(performance, name, { ...options, startTime: options?.startTime ?? getActiveMs() })
  }

  /**
   * @param {string} name
   * @param {any} [startOrOptions]
   * @param {any} [endMark]
   */
  function createMeasure(name, startOrOptions, endMark) {
    const options = typeof startOrOptions === 'string' ? { start: startOrOptions } : { ...startOrOptions }
    const hasEnd = (endMark ?? options.end ?? options.duration) !== undefined
    const args = hasEnd ? [startOrOptions, endMark] : [{ ...options, end: getActiveMs() }]
    return Reflect.apply(measure, performance, [name, ...args])
  }

  return function runIdle(wait) {
    const startTime = uptime()
    const result = wait()
    idleSeconds = uptime() - startTime
    return result
  }
}

module.exports = { installIdleClock }
