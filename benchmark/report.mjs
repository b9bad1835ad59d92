// Prints results as Markdown tables.
/** @import { Build } from './types.js' */

/**
 * @typedef {object} Measurement
 * @property {string} label
 * @property {number[]} values One per build. A single value means that only the current build was measured.
 * @property {(value: number) => string} [formatValue] Default: `formatNumber`.
 */

/**
 * Rounds to two significant digits, or to three from 100.
 * @param {number} value
 */
export function formatNumber(value) {
  const rounded = Number(value.toPrecision(value < 100 ? 2 : 3))
  return String(rounded)
}

/** @param {number} ratio */
export function formatSpeedup(ratio) {
  return `${formatNumber(ratio)}x`
}

/**
 * A ratio above 1 means that the current build costs more than the baseline.
 * @param {number} currentValue
 * @param {number} baselineValue
 */
export function formatBaselineRatio(currentValue, baselineValue) {
  return baselineValue === 0 ? 'n/a' : (currentValue / baselineValue).toFixed(2)
}

/**
 * @param {string} title
 * @param {string[]} headers
 * @param {string[][]} rows
 */
export function printTable(title, headers, rows) {
  const separators = headers.map(() => '---')
  const lines = [headers, separators, ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  console.log(`\n### ${title}\n\n${lines.join('\n')}`)
}

/**
 * Prints one row per measurement. If `builds` has a baseline, its value and the ratio are added.
 * @param {string} title
 * @param {Build[]} builds
 * @param {Measurement[]} measurements
 */
export function printMeasurements(title, builds, measurements) {
  const hasBaseline = builds.length > 1
  const headers = hasBaseline ? ['Current', 'Baseline', 'Current / baseline'] : ['Value']
  const rows = []
  for (const { label, values, formatValue = formatNumber } of measurements) {
    const [currentValue, baselineValue] = values
    const row = [label, formatValue(currentValue)]
    if (baselineValue !== undefined) {
      row.push(formatValue(baselineValue), formatBaselineRatio(currentValue, baselineValue))
    } else if (hasBaseline) {
      row.push('', '')
    }
    rows.push(row)
  }
  printTable(title, ['Measurement', ...headers], rows)
}
