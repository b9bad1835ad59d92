// Measures the latency of command hooks, relative to the fastest peer and to the baseline build.
/** @import { Build, Samples, Scenario } from './types.js' */
import { setTimeout as sleep } from 'node:timers/promises'
import { checkRequiredProgram } from './environment.mjs'
import { CALL_MODES, PEER_NAMES, getContenderName, startWorkers, stopWorkers, waitUntilIdle } from './harness.mjs'
import { rotateItems } from './interleave.mjs'
import { formatBaselineRatio, formatNumber, formatSpeedup, printTable } from './report.mjs'
import { SCENARIOS, createToolCall, getScenarios } from './scenarios.mjs'
import { computeMean, computeMedian, computeQuantile, getSeries } from './statistics.mjs'

/**
 * @typedef {object} Schedule
 * @property {number} roundCount Measured rounds. In a round, each worker handles one request.
 * @property {number} [callsPerRound]
 * @property {boolean} [isConcurrent]
 * @property {boolean} [hasWarmupRound] Starts with one unmeasured call per worker. Default: true.
 * @property {boolean} [startsSession] Fires `SessionStart`, `SESSION_START_DELAY_MS` before each request.
 * @property {number} [workerSetCount] How many times the rounds are run, each time with new workers.
 */

const SESSION_START_DELAY_MS = 500
/** The scenarios of the parts that are too slow to measure all of them. */
const REPRESENTATIVE_SCENARIOS = getScenarios(
  'ES module without process.exit',
  'TypeScript with an import',
  'Python script',
  'Python with imports',
  'uv run',
  'bash script',
)
const PAYLOAD_SIZES = { '1 KB': 1e3, '100 KB': 1e5, '1 MB': 1e6, '10 MB': 1e7 }

/**
 * Returns one sample per contender and round: the mean duration per call, or the total if the calls are concurrent.
 * @param {Build[]} builds
 * @param {Scenario} scenario
 * @param {Schedule} schedule
 */
async function measureScenario(builds, scenario, schedule) {
  const { roundCount, callsPerRound = 1, hasWarmupRound = true, workerSetCount = 1 } = schedule
  const { isConcurrent, startsSession } = schedule
  /** @type {Samples} */
  const samples = new Map()
  for (let workerSetIndex = 0; workerSetIndex < workerSetCount; workerSetIndex++) {
    const workers = await startWorkers(builds, scenario)
    for (let round = hasWarmupRound ? 0 : 1; round <= roundCount; round++) {
      const isWarmup = round === 0
      const callCount = isWarmup ? 1 : callsPerRound
      const calls = Array.from({ length: callCount }, (_, index) => createToolCall(scenario, round + index))
      const callSequences = isConcurrent ? calls.map((call) => [call]) : [calls]
      for (const worker of rotateItems(workers, round + workerSetIndex)) {
        await waitUntilIdle(workers)
        if (startsSession) {
          // The delay includes the event's own duration, so that a slow event gains no time for warming.
          await Promise.all([worker.sendRequest({ startsSession }), sleep(SESSION_START_DELAY_MS)])
        }
        const { durationsMs, wallTimeMs } = await worker.sendRequest({ callSequences })
        // Use the mean of a burst: its median would hide the calls that find no idle warm process.
        if (!isWarmup) getSeries(samples, worker.name).push(isConcurrent ? wallTimeMs : computeMean(durationsMs))
      }
    }
    await stopWorkers(workers)
  }
  return samples
}

/** @param {number[]} durationsMs */
function formatMedianAndP95(durationsMs) {
  return `${formatNumber(computeMedian(durationsMs))} (${formatNumber(computeQuantile(durationsMs, 0.95))})`
}

/**
 * Prints one table row per scenario, and returns the speedups over the fastest peer in the order of `CALL_MODES`.
 * The regular expression in `BENCH_ONLY` selects scenarios by name.
 * @param {string} title
 * @param {Build[]} builds
 * @param {Scenario[]} scenarios
 * @param {Schedule} schedule
 */
async function compareContenders(title, builds, scenarios, schedule) {
  const namePattern = new RegExp(process.env.BENCH_ONLY ?? '')
  const baselineBuild = builds.at(1)
  const results = []
  const rows = []
  for (const scenario of scenarios.filter(({ name }) => namePattern.test(name))) {
    if (!checkRequiredProgram(scenario.requiredProgram, scenario.name)) continue
    const samples = await measureScenario(builds, scenario, schedule)
    const getMedian = (/** @type {string} */ name) => computeMedian(getSeries(samples, name))
    const [fastestPeer] = PEER_NAMES.toSorted((left, right) => getMedian(left) - getMedian(right))
    const durationCells = [fastestPeer, ...CALL_MODES].map((name) => formatMedianAndP95(getSeries(samples, name)))
    const speedups = CALL_MODES.map((callMode) => getMedian(fastestPeer) / getMedian(callMode))

    const row = [scenario.name, fastestPeer, ...durationCells, ...speedups.map(formatSpeedup)]
    if (baselineBuild) {
      for (const callMode of CALL_MODES) {
        row.push(formatBaselineRatio(getMedian(callMode), getMedian(getContenderName(baselineBuild, callMode))))
      }
    }
    rows.push(row)
    results.push({ name: scenario.name, speedups })
  }

  const headers = ['Hook', 'Fastest peer', 'Peer, ms (p95)', 'Sync, ms (p95)', 'Async, ms (p95)']
  headers.push('Sync speedup', 'Async speedup')
  if (baselineBuild) headers.push('Sync time / baseline', 'Async time / baseline')
  printTable(title, headers, rows)
  return results
}

/** @param {Build[]} builds */
export function measurePausedCalls(builds) {
  return compareContenders('With pauses between calls', builds, SCENARIOS, { roundCount: 20 })
}

/** @param {Build[]} builds */
export function measureBursts(builds) {
  const schedule = { roundCount: 5, callsPerRound: 20 }
  return compareContenders(
    'Mean per call in a burst of 20 consecutive calls',
    builds,
    REPRESENTATIVE_SCENARIOS,
    schedule,
  )
}

/** @param {Build[]} builds */
export function measureFirstCalls(builds) {
  const scenarios = getScenarios('echo', 'Node script', 'Python script', 'bash script')
  const schedule = { roundCount: 1, hasWarmupRound: false, workerSetCount: 11 }
  return compareContenders('First call in a new process', builds, scenarios, schedule)
}

/** @param {Build[]} builds */
export function measureCallsAfterSessionStart(builds) {
  const title = `First call in a new process, ${SESSION_START_DELAY_MS} ms after SessionStart`
  const schedule = { roundCount: 1, hasWarmupRound: false, startsSession: true, workerSetCount: 5 }
  return compareContenders(title, builds, REPRESENTATIVE_SCENARIOS, schedule)
}

/** @param {Build[]} builds */
export function measureConcurrentCalls(builds) {
  const scenarios = getScenarios('echo', 'Node script', 'Python script')
  const schedule = { roundCount: 3, callsPerRound: 200, isConcurrent: true }
  return compareContenders('Total for 200 concurrent calls', builds, scenarios, schedule)
}

/** @param {Build[]} builds */
export function measurePayloadSizes(builds) {
  const scenarios = []
  for (const scenario of getScenarios('Node script by shebang', 'Python script', 'awk, always cold')) {
    for (const [sizeLabel, paddingBytes] of Object.entries(PAYLOAD_SIZES)) {
      scenarios.push({ ...scenario, name: `${scenario.name}, ${sizeLabel}`, paddingBytes })
    }
  }
  return compareContenders('By payload size, with pauses between calls', builds, scenarios, { roundCount: 13 })
}
