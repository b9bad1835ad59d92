// Measures calls that start no process: matching, callbacks, config reload checks and built-ins.
/** @import { HookRunner } from '../index.js' */
/** @import { Action } from './interleave.mjs' */
/** @import { Build } from './types.js' */
import assert from 'node:assert'
import { execFileSync } from 'node:child_process'
import { measureActions } from './interleave.mjs'
import { createJsonProject, createSubdirectory } from './projects.mjs'
import { printMeasurements } from './report.mjs'
import { computeMedian, getSeries } from './statistics.mjs'

const TOOL_INPUT = '{"command":"ls"}'
const DISABLED_BUILTINS = {
  'tool-audit-log': false,
  'turn-stats': false,
  'session-summary': false,
  'error-report': false,
  'response-validation': false,
}

/**
 * @param {HookRunner} runner
 * @param {number} expectedHookCount
 * @returns {Action}
 */
function createSyncAction(runner, expectedHookCount) {
  return () => assert(runner.runPreToolUse('bash', TOOL_INPUT).hooks.length === expectedHookCount)
}

/**
 * Returns the actions by row label.
 * @param {Build} build
 * @returns {Record<string, Action>}
 */
function createActions({ HookRunner, cliPath }) {
  const unmatchedConfig = { preToolUse: [{ command: 'exit 2', matcher: 'other' }] }
  const unmatchedRunner = new HookRunner(unmatchedConfig)
  const callbackRunner = new HookRunner(unmatchedConfig)
  callbackRunner.register({ event: 'PreToolUse', handler() {} })

  const trustedProject = createJsonProject(1000)
  execFileSync(cliPath, ['trust', '--yes'], { cwd: trustedProject.cwd })

  const subdirectory = createSubdirectory(createJsonProject(10), 5)
  execFileSync(cliPath, ['trust', '--yes'], { cwd: subdirectory })

  const subdirectoryRunner = HookRunner.load({ cwd: subdirectory, claude: true })
  const loadedRunner = HookRunner.load(createJsonProject(10))
  const trustedRunner = HookRunner.load({ cwd: trustedProject.cwd, claude: true })
  const runnerWithoutBuiltins = HookRunner.load({ ...createJsonProject(10), builtins: DISABLED_BUILTINS })
  const loadedCallbackRunner = HookRunner.load(createJsonProject(10))
  loadedCallbackRunner.register({ event: 'PreToolUse', handler() {} })

  return {
    'No hook matches': createSyncAction(unmatchedRunner, 0),
    'No hook matches, async': () => unmatchedRunner.runPreToolUseAsync('bash', TOOL_INPUT),
    'One callback': createSyncAction(callbackRunner, 1),
    'One callback, async': () => callbackRunner.runPreToolUseAsync('bash', TOOL_INPUT),
    '`load`, 10 hooks, none matches': createSyncAction(loadedRunner, 0),
    '`load`, 1,000 trusted hooks, `claude: true`, none matches': createSyncAction(trustedRunner, 0),
    '`load`, five directories below the root, `claude: true`, none matches': createSyncAction(subdirectoryRunner, 0),
    '`load`, no built-ins, none matches': createSyncAction(runnerWithoutBuiltins, 0),
    '`load`, one callback, with built-ins and the log on disk': createSyncAction(loadedCallbackRunner, 1),
  }
}

/** @param {Build[]} builds */
export async function measureCallOverhead(builds) {
  /** @type {Map<string, Action>} */
  const actions = new Map()
  /** @type {Set<string>} */
  const labels = new Set()
  for (const build of builds) {
    for (const [label, action] of Object.entries(createActions(build))) {
      actions.set(`${build.name} ${label}`, action)
      labels.add(label)
    }
  }
  const samples = await measureActions(actions, { batchSize: 2000, roundCount: 25 })

  const measurements = []
  for (const label of labels) {
    const values = builds.map((build) => computeMedian(getSeries(samples, `${build.name} ${label}`)))
    measurements.push({ label, values })
  }
  printMeasurements('Calls that start no process, µs', builds, measurements)
}
