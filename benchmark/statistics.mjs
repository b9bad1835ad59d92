// Collects and summarizes samples.
/** @import { Samples } from './types.js' */

/**
 * Returns the array for `name`, which is created on first use.
 * @param {Samples} samples
 * @param {string} name
 */
export function getSeries(samples, name) {
  return samples.getOrInsert(name, [])
}

/** @param {number[]} values */
export function computeSum(values) {
  return values.reduce((sum, value) => sum + value, 0)
}

/** @param {number[]} values */
export function computeMean(values) {
  return computeSum(values) / values.length
}

/**
 * @param {number[]} values
 * @param {number} fraction From 0 to 1.
 */
export function computeQuantile(values, fraction) {
  const sortedValues = values.toSorted((left, right) => left - right)
  const index = Math.min(values.length - 1, Math.floor(values.length * fraction))
  return sortedValues[index]
}

/** @param {number[]} values */
export function computeMedian(values) {
  return computeQuantile(values, 0.5)
}
