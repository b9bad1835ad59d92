// Interleaves measurements, so that a change in machine load affects all of them equally.
/** @import { Samples } from './types.js' */
import { getSeries } from './statistics.mjs'

/** @typedef {(callIndex: number) => unknown} Action */

/**
 * Returns `items` rotated left by `offset`, so that each round can start with a different item.
 * @template T
 * @param {T[]} items
 * @param {number} offset
 */
export function rotateItems(items, offset) {
  return items.map((_, index) => items[(index + offset) % items.length])
}

/**
 * Runs one batch of each action per round. Each sample is a batch's mean duration per call, in microseconds.
 * @param {Map<string, Action>} actions
 * @param {{ batchSize: number, roundCount: number }} options
 */
export async function measureActions(actions, { batchSize, roundCount }) {
  /** @type {Samples} */
  const samples = new Map()
  for (let round = 0; round < roundCount; round++) {
    for (const [name, action] of rotateItems([...actions], round)) {
      const startTime = performance.now()
      for (let callIndex = 0; callIndex < batchSize; callIndex++) {
        const result = action(callIndex)
        if (result instanceof Promise) await result
      }
      const durationMs = performance.now() - startTime
      getSeries(samples, name).push((durationMs * 1000) / batchSize)
    }
  }
  return samples
}
