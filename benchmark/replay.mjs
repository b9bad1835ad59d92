// Replays a synthetic agent session with a mix of hooks typical of public configs. Linux only.
/** @import { Build, CommandHook, OptionalProgram, ToolCall } from './types.js' */
import { execSync } from 'node:child_process'
import { benchmarkDirectory, checkRequiredProgram, pyenvShimPath } from './environment.mjs'
import { CALL_MODES, PEER_NAMES, getContenderName, startWorkers, stopWorkers, waitUntilIdle } from './harness.mjs'
import { rotateItems } from './interleave.mjs'
import { readDescendantMemory, readOwnCpuSeconds, readTreeCpuSeconds } from './procfs.mjs'
import { formatBaselineRatio, formatNumber, formatSpeedup, printTable } from './report.mjs'

/**
 * @typedef {object} ReplayStats
 * @property {number} hookTimeMs The total wall time of `SessionStart` and all steps.
 * @property {number} cpuSeconds Of the worker and its descendants.
 * @property {number} maxPrivateMb Of the worker's idle descendants.
 * @property {number} maxPssMb Of the worker's idle descendants.
 * @property {number} maxEventLoopDelayMs
 */

/** The session repeats these steps. The tool calls of one step run in parallel. */
const STEP_CYCLE = [
  ['Grep'],
  ['Read', 'Read', 'Grep', 'Read'],
  ['Edit'],
  ['Bash'],
  ['Read'],
  ['Write'],
  ['Bash'],
  ['Bash', 'Read', 'Edit', 'Bash'],
  ['Edit'],
  ['Bash'],
]
const CYCLE_COUNT = 6
const DENIED_CALL_INTERVAL = 2 * STEP_CYCLE.flat().length

/** @type {(CommandHook & { requiredProgram?: OptionalProgram })[]} */
const HOOKS = [
  { matcher: 'Bash', command: '../node_modules/.bin/block-no-verify' },
  { matcher: 'Bash', command: 'bash hooks/jq.sh' },
  { matcher: 'Bash', command: 'node hooks/typescript/guard.ts' },
  { matcher: 'Bash|Read|Edit|Write', command: 'python3 hooks/guard.py' },
  { matcher: 'Read|Grep', command: 'cd hooks && node guard.cjs' },
  { matcher: 'Edit|Write', command: 'node hooks/stream.mjs' },
  { matcher: 'Edit|Write', command: 'python3 hooks/imports.py' },
  { matcher: 'Bash', command: 'uv run hooks/uv_guard.py', event: 'PostToolUse', requiredProgram: 'uv' },
  { matcher: 'Edit|Write', command: 'hooks/guard.cjs', event: 'PostToolUse' },
  // The command has the shim's path, because a shim on PATH would also slow the other Python hooks.
  {
    matcher: 'Edit|Write',
    command: `"${pyenvShimPath}" hooks/guard.py`,
    event: 'PostToolUse',
    requiredProgram: 'pyenv',
  },
  { command: 'hooks/guard.sh', event: 'PostToolUse' },
]

/**
 * Returns the `PreToolUse` call, followed by the `PostToolUse` call unless the first is denied.
 * There is no delay between them, which is the worst case for the warm pool.
 * @param {string} toolName
 * @param {number} callIndex
 * @returns {ToolCall[]}
 */
function createCallSequence(toolName, callIndex) {
  const expectsDeny = toolName === 'Bash' && (callIndex + 1) % DENIED_CALL_INTERVAL === 0
  const command = expectsDeny ? 'git reset --hard' : 'npm test'
  const input = toolName === 'Bash' ? { command } : { file_path: `/src/${callIndex}.js` }
  const preToolCall = { toolName, input, expectsDeny, paddingBytes: toolName === 'Write' ? 4000 : 0 }
  if (expectsDeny) return [preToolCall]

  const outputLineCount = 20 + ((callIndex * 37) % 400)
  const postToolCall = { ...preToolCall, event: 'PostToolUse', output: 'output\n'.repeat(outputLineCount) }
  return [preToolCall, postToolCall]
}

/** Returns the call sequences of each step. */
function createSteps() {
  const toolNamesByStep = Array.from({ length: CYCLE_COUNT }, () => STEP_CYCLE).flat()
  let callIndex = 0
  return toolNamesByStep.map((toolNames) => toolNames.map((toolName) => createCallSequence(toolName, callIndex++)))
}

/**
 * Returns the statistics by contender name.
 * @param {Build[]} builds
 * @param {ToolCall[][][]} steps
 */
async function runReplay(builds, steps) {
  const hooks = HOOKS.filter(({ requiredProgram, matcher, event }) =>
    checkRequiredProgram(requiredProgram, `the replay's ${event} hook for ${matcher}`),
  )
  // Run each hook once, so that the first contender does not pay for filling uv's cache and the page cache.
  for (const { command } of hooks) execSync(command, { cwd: benchmarkDirectory, input: '{"tool_input":{}}\n' })

  const workers = await startWorkers(builds, { hooks })
  const startupCpuSeconds = workers.map(({ pid }) => readOwnCpuSeconds(pid))
  /** @type {Record<string, ReplayStats>} */
  const statsByName = {}
  for (const { name } of workers) {
    statsByName[name] = { hookTimeMs: 0, cpuSeconds: 0, maxPrivateMb: 0, maxPssMb: 0, maxEventLoopDelayMs: 0 }
  }

  const requests = [{ startsSession: true }, ...steps.map((callSequences) => ({ callSequences }))]
  await waitUntilIdle(workers)
  for (const [requestIndex, request] of requests.entries()) {
    for (const worker of rotateItems(workers, requestIndex)) {
      const response = await worker.sendRequest({ ...request, monitorsEventLoop: true })
      await waitUntilIdle(workers)
      const { privateMb, pssMb } = readDescendantMemory(worker.pid)
      const stats = statsByName[worker.name]
      stats.hookTimeMs += response.wallTimeMs
      stats.maxEventLoopDelayMs = Math.max(stats.maxEventLoopDelayMs, response.maxEventLoopDelayMs)
      stats.maxPrivateMb = Math.max(stats.maxPrivateMb, privateMb)
      stats.maxPssMb = Math.max(stats.maxPssMb, pssMb)
    }
  }

  for (const [index, { name, pid }] of workers.entries()) {
    statsByName[name].cpuSeconds = readTreeCpuSeconds(pid) - startupCpuSeconds[index]
  }
  await stopWorkers(workers)
  return statsByName
}

/**
 * @param {Record<string, ReplayStats>} statsByName
 * @param {Build} baselineBuild
 */
function printBaselineRatios(statsByName, baselineBuild) {
  const fields = /** @type {const} */ (['hookTimeMs', 'cpuSeconds', 'maxPrivateMb', 'maxEventLoopDelayMs'])
  const rows = []
  for (const callMode of CALL_MODES) {
    const currentStats = statsByName[callMode]
    const baselineStats = statsByName[getContenderName(baselineBuild, callMode)]
    const ratios = fields.map((field) => formatBaselineRatio(currentStats[field], baselineStats[field]))
    rows.push([callMode, ...ratios])
  }
  const headers = ['Runner', 'Hook time', 'CPU', 'Idle private memory', 'Max event loop delay']
  printTable('Replay, current / baseline', headers, rows)
}

/** @param {Build[]} builds */
export async function measureReplay(builds) {
  const steps = createSteps()
  const statsByName = await runReplay(builds, steps)
  const fastestPeerTimeMs = Math.min(...PEER_NAMES.map((name) => statsByName[name].hookTimeMs))
  const buildContenderNames = builds.flatMap((build) => CALL_MODES.map((callMode) => getContenderName(build, callMode)))
  const rows = []
  for (const name of [...PEER_NAMES, ...buildContenderNames]) {
    const stats = statsByName[name]
    rows.push([
      name,
      formatNumber(stats.hookTimeMs / 1000),
      formatSpeedup(fastestPeerTimeMs / stats.hookTimeMs),
      formatNumber(stats.cpuSeconds),
      `${formatNumber(stats.maxPrivateMb)} (${formatNumber(stats.maxPssMb)})`,
      formatNumber(stats.maxEventLoopDelayMs),
    ])
  }
  const headers = [
    'Runner',
    'Hook time, s',
    'Speedup',
    'CPU, s',
    'Idle private memory (PSS), MB',
    'Max event loop delay, ms',
  ]
  printTable(`Replay of ${steps.flat().length} tool calls in ${steps.length} steps`, headers, rows)

  const baselineBuild = builds.at(1)
  if (baselineBuild) printBaselineRatios(statsByName, baselineBuild)
}
