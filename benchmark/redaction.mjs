// Measures how the time and memory of a redaction scale with the size of the output.
/** @import { Build, Samples } from './types.js' */
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { temporaryDirectory } from './environment.mjs'
import { rotateItems } from './interleave.mjs'
import { printMeasurements } from './report.mjs'
import { computeMedian, getSeries } from './statistics.mjs'

const ROUND_COUNT = 5
const SIZES_MB = [1, 10]
const SECRET_PATTERN = /pw\d{12}/g
const FILLER = 'the request completed with status 200 after 12 ms in one attempt'

/**
 * Each style takes the masked output and returns the hook's stdout.
 * @type {Record<string, { secretInterval: number, createCopy: (text: string) => string }>}
 */
const CASES = {
  'Exact copy, one secret in 1,000 lines': { secretInterval: 1000, createCopy: (text) => text },
  'Exact copy, one secret in each line': { secretInterval: 1, createCopy: (text) => text },
  'Copy with other white space, one secret in each line': {
    secretInterval: 1,
    createCopy: (text) => text.replaceAll('\n', ' '),
  },
}

/**
 * Returns the directory that has the tool output and the hook's copy.
 * @param {(typeof CASES)[string]} testCase
 * @param {number} sizeMb
 */
function writeCaseFiles({ secretInterval, createCopy }, sizeMb) {
  let output = ''
  for (let index = 0; output.length < sizeMb * 1e6; index++) {
    const secret = index % secretInterval === 0 ? ` key=pw${String(index * 7919).padStart(12, '0')}` : ''
    output += `${index}: ${FILLER}${secret}\n`
  }
  const directory = fs.mkdtempSync(path.join(temporaryDirectory, 'redaction-'))
  fs.writeFileSync(path.join(directory, 'output.txt'), output)
  fs.writeFileSync(path.join(directory, 'copy.txt'), createCopy(output.replace(SECRET_PATTERN, '[REDACTED]')))
  return directory
}

/**
 * Runs one call in a new process, whose hook only prints the prepared copy.
 * @param {Build} build
 * @param {string} cwd
 * @returns {{ durationMs: number, peakMemoryMb: number }}
 */
function measureCall(build, cwd) {
  const source = `
    const { HookRunner } = require(${JSON.stringify(build.directory)})
    const runner = new HookRunner({ postToolUse: [{ command: 'cat copy.txt', readsStdin: true }] })
    const output = fs.readFileSync('output.txt', 'utf8')
    const initialRssKb = process.resourceUsage().maxRSS
    const startTime = performance.now()
    const result = runner.runPostToolUse('read', '{}', output)
    const durationMs = performance.now() - startTime
    const peakMemoryMb = (process.resourceUsage().maxRSS - initialRssKb) / 1000
    assert(result.output === output.replace(${SECRET_PATTERN}, '[REDACTED]'))
    JSON.stringify({ durationMs, peakMemoryMb })`
  return JSON.parse(execFileSync(process.execPath, ['-p', source], { cwd, encoding: 'utf8' }))
}

/**
 * Measures only the current build, since an earlier one may not recognize every copy.
 * @param {Build[]} builds
 */
export function measureRedaction([build]) {
  const measurements = []
  for (const [label, testCase] of Object.entries(CASES)) {
    const inputs = SIZES_MB.map((sizeMb) => ({ sizeMb, directory: writeCaseFiles(testCase, sizeMb) }))
    /** @type {Samples} */
    const samples = new Map()
    for (let round = 0; round < ROUND_COUNT; round++) {
      for (const { sizeMb, directory } of rotateItems(inputs, round)) {
        const { durationMs, peakMemoryMb } = measureCall(build, directory)
        getSeries(samples, `${label}, ${sizeMb} MB, ms`).push(durationMs)
        getSeries(samples, `${label}, ${sizeMb} MB, added peak memory, MB`).push(peakMemoryMb)
      }
    }
    for (const [seriesLabel, series] of samples) {
      measurements.push({ label: seriesLabel, values: [computeMedian(series)] })
    }
  }
  printMeasurements('Redaction', [build], measurements)
}
