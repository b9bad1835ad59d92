// Measures the cost of loading the package, of starting the CLI, and of an idle runner. Linux only.
/** @import { Action } from './interleave.mjs' */
/** @import { Build, Samples } from './types.js' */
import assert from 'node:assert'
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { measureActions, rotateItems } from './interleave.mjs'
import { readContextSwitchCounts } from './procfs.mjs'
import { createJsonProject } from './projects.mjs'
import { printMeasurements } from './report.mjs'
import { computeMedian, computeSum, getSeries } from './statistics.mjs'

/** Selects the addon's threads. V8's threads also wake up in an idle process. */
const THREAD_NAME_PREFIX = 'hook-'
const PROBE_ROUND_COUNT = 21
const PROBE_LABELS = {
  requireMs: '`require`, ms',
  constructorMs: 'First constructor call, which loads the addon, ms',
  threadCount: 'Threads started by `require` and the constructor',
}

/**
 * @param {string[]} args
 * @param {string} cwd
 */
function runNode(args, cwd) {
  return execFileSync(process.execPath, args, { cwd, encoding: 'utf8' })
}

/**
 * Returns, per build, the duration of `hook-runner list` divided by that of `node -e 0`.
 * @param {Build[]} builds
 * @param {string} cwd
 */
async function measureCliStartup(builds, cwd) {
  /** @type {Map<string, Action>} */
  const actions = new Map()
  actions.set('node', () => runNode(['-e', '0'], cwd))
  for (const build of builds) actions.set(build.name, () => runNode([build.cliPath, 'list'], cwd))

  const samples = await measureActions(actions, { batchSize: 1, roundCount: 41 })
  const nodeMedian = computeMedian(getSeries(samples, 'node'))
  return builds.map((build) => computeMedian(getSeries(samples, build.name)) / nodeMedian)
}

/**
 * Returns a script for `node -p` that prints a JSON object with the keys of `PROBE_LABELS`.
 * Its first `require` initializes the module loader, so that this cost is not measured.
 * @param {Build} build
 */
function buildProbeSource(build) {
  return `
    const countThreads = () => fs.readdirSync('/proc/self/task').length
    require('./.hooks.json')
    const initialThreadCount = countThreads()
    const startTime = performance.now()
    const { HookRunner } = require(${JSON.stringify(build.directory)})
    const requireEndTime = performance.now()
    new HookRunner({ preToolUse: ['true'] })
    const constructorEndTime = performance.now()
    JSON.stringify({
      requireMs: requireEndTime - startTime,
      constructorMs: constructorEndTime - requireEndTime,
      threadCount: countThreads() - initialThreadCount,
    })`
}

/**
 * @param {Build[]} builds
 * @param {string} cwd
 */
function measurePackageLoading(builds, cwd) {
  /** @type {Samples} */
  const samples = new Map()
  for (let round = 0; round < PROBE_ROUND_COUNT; round++) {
    for (const build of rotateItems(builds, round)) {
      const probeResult = JSON.parse(runNode(['-p', buildProbeSource(build)], cwd))
      for (const key of Object.keys(PROBE_LABELS)) getSeries(samples, `${build.name} ${key}`).push(probeResult[key])
    }
  }

  const measurements = []
  for (const [key, label] of Object.entries(PROBE_LABELS)) {
    const values = builds.map((build) => computeMedian(getSeries(samples, `${build.name} ${key}`)))
    measurements.push({ label, values })
  }
  return measurements
}

/** @param {Set<string>} excludedThreadIds */
function countWakeups(excludedThreadIds) {
  const counts = readContextSwitchCounts(THREAD_NAME_PREFIX)
  for (const threadId of excludedThreadIds) counts.delete(threadId)
  assert(counts.size > 0, `found no thread whose name starts with "${THREAD_NAME_PREFIX}"`)
  return computeSum([...counts.values()])
}

/**
 * Returns, per build, how often the addon's threads wake up in 3 seconds while the warm pool is idle.
 * @param {Build[]} builds
 */
async function measureIdleWakeups(builds) {
  const wakeupCounts = []
  /** @type {Set<string>} */
  let previousBuildThreadIds = new Set()
  for (const { HookRunner } of builds) {
    const runner = new HookRunner({ preToolUse: ['node -e 0', 'true'] })
    runner.runPreToolUse('bash', '{"command":"ls"}')
    await sleep(1000)
    const initialCount = countWakeups(previousBuildThreadIds)
    await sleep(3000)
    wakeupCounts.push(countWakeups(previousBuildThreadIds) - initialCount)
    await runner.close()
    previousBuildThreadIds = new Set(readContextSwitchCounts(THREAD_NAME_PREFIX).keys())
  }
  return wakeupCounts
}

/** @param {Build[]} builds */
export async function measureStartup(builds) {
  const { cwd } = createJsonProject(10)
  const cliRatios = await measureCliStartup(builds, cwd)
  const packageMeasurements = measurePackageLoading(builds, cwd)
  const wakeupCounts = await measureIdleWakeups(builds)
  printMeasurements('Startup and idle cost', builds, [
    ...packageMeasurements,
    { label: "Wakeups of the runner's threads in 3 idle seconds", values: wakeupCounts },
    { label: 'Duration of `hook-runner list` / `node -e 0`', values: cliRatios },
  ])
}
