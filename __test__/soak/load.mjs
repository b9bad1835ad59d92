// Runs mixed calls while faults are injected, verifies every decision, and checks for resource leaks.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { HookRunner } from '../../index.js'
import { createRandomGenerator } from '../support/random.mjs'
import {
  killForkServersDuringRequest,
  killIdleForkServer,
  killIdleWarmProcesses,
  killProbe,
  rewriteConfig,
  runHostChildren,
  terminateWorker,
} from './faults.mjs'
import { countOpenDescriptors, listChildPids, listPidsWithVariable, readPrivateBytes, readProcFile } from './procfs.mjs'
import { DENY_REASON, SoakProject } from './project.mjs'

const PHASE_COUNT = 10
const CONCURRENT_CALLER_COUNT = 3
/** The percentages of calls that run no command. */
const OTHER_TOOLS = { callback: { percentage: 19 }, unmatched: { percentage: 14.5 } }
const MAX_POOL_PROCESSES = 32
const MAX_IDLE_PRIVATE_MB = 150
/** The pool keeps at most this many idle processes for one hook. */
const BURST_CALL_COUNT = 4
/** Longer than the pool delays a start. */
const IDLE_POOL_PERIOD_MS = 300
const IDLE_POOL_TIMEOUT_MS = 30_000

const getRandomInteger = createRandomGenerator(1)

/** Returns true with a probability of 1 in `denominator`. */
function isOneIn(denominator) {
  return getRandomInteger(denominator) === 0
}

function listWeightedToolNames(project) {
  const tools = Object.entries({ ...project.hooks, ...OTHER_TOOLS })
  return tools.flatMap(([name, { percentage }]) => Array(2 * percentage).fill(name))
}

function createCallInput({ project, counts }) {
  return {
    id: counts.calls++,
    action: isOneIn(4) ? 'forbidden' : 'allowed',
    policyVersion: project.policyVersion,
    launcherVersion: project.launcherVersion,
    padding: isOneIn(500) ? 'x'.repeat(200_000) : '',
  }
}

/** Verifies a result, adds the call to `decidedIds` if a script decided, and returns whether that script started warm. */
function verifyResult({ project, decidedIds }, toolName, input, result) {
  const expectedDecision = input.action === 'forbidden' && toolName !== 'unmatched' ? 'deny' : 'none'
  const description = JSON.stringify({ toolName, ...result, input: { ...input, padding: input.padding.length } })
  const causes = result.hooks.map(({ cause }) => cause)
  assert.equal(result.decision, expectedDecision, description)
  assert.deepEqual(causes, toolName === 'unmatched' ? [] : [undefined], description)
  const hook = project.hooks[toolName]
  if (!hook) return false
  if (result.denied && hook.runtime !== 'shell') assert(result.reason.includes(DENY_REASON), description)
  decidedIds.push(input.id)
  return result.hooks[0].startMode === 'warm'
}

/** Makes one call while no fault is injected, and returns whether its hook started warm. */
async function runVerifiedCall(state, toolName) {
  const input = createCallInput(state)
  return verifyResult(state, toolName, input, await state.runner.runPreToolUseAsync(toolName, input))
}

/** Makes one random call and verifies its result. Updates `counts` and `warmIdsByTool`. */
async function runRandomCall(state) {
  const { runner, project, counts, weightedToolNames } = state
  const toolName = weightedToolNames[getRandomInteger(weightedToolNames.length)]
  const input = createCallInput(state)
  const signal = isOneIn(50) ? AbortSignal.timeout(getRandomInteger(4)) : undefined
  const isSync = !signal && isOneIn(5)
  const initialKillRounds = counts.killRounds

  let result
  try {
    result = await (isSync
      ? runner.runPreToolUse(toolName, input)
      : runner.runPreToolUseAsync(toolName, input, { signal }))
  } catch (error) {
    if (!signal) throw error
    assert.equal(error.name, 'AbortError')
    counts.abortedCalls++
    return
  }

  // A warm process may be killed just after it receives its job. That must be reported as a failure.
  // `|| exit 2` turns the failure into a deny without output, as in a shell.
  const isKilled = project.hooks[toolName]?.failsClosed
    ? result.denied && result.reason === `Hook denied: ${toolName}` && counts.killRounds > initialKillRounds
    : result.hooks.some(({ cause }) => cause === 'was killed by SIGKILL')
  if (isKilled) {
    assert(counts.killRounds > initialKillRounds, `call ${input.id} of ${toolName} was killed outside a kill round`)
    counts.killedHooks++
  } else if (verifyResult(state, toolName, input, result)) {
    state.warmIdsByTool[toolName].push(input.id)
  }
}

/** A process that has reported its status may still be exiting, so this allows it 5 seconds. */
async function waitForChildrenToExit() {
  for (let attempt = 0; listChildPids().length > 0; attempt++) {
    assert(attempt < 500, 'a child process or a zombie remains after close()')
    await sleep(10)
  }
}

/** Waits until the same children have all been sleeping for `IDLE_POOL_PERIOD_MS`, and returns their pids. */
async function waitForIdlePool() {
  const deadline = performance.now() + IDLE_POOL_TIMEOUT_MS
  let previousPids = []
  let lastChangeTime = performance.now()
  while (performance.now() - lastChangeTime < IDLE_POOL_PERIOD_MS) {
    assert(performance.now() < deadline, `the pool is not idle after ${IDLE_POOL_TIMEOUT_MS} ms without calls`)
    await sleep(20)
    const pids = listChildPids()
    const areAllSleeping = pids.every((pid) => readProcFile(`${pid}/stat`).includes(') S '))
    if (!areAllSleeping || pids.join() !== previousPids.join()) lastChangeTime = performance.now()
    previousPids = pids
  }
  return previousPids
}

async function measureIdlePool({ idlePoolSamples }) {
  const pids = await waitForIdlePool()
  const privateBytes = pids.reduce((sum, pid) => sum + readPrivateBytes(pid), 0)
  idlePoolSamples.push({ processCount: pids.length, privateMb: privateBytes / 1e6 })
}

/** Starts a session with an empty pool, so only the warming at `SessionStart` can make a hook's first call warm. */
async function startSession(state) {
  await state.runner.runAsync('SessionStart')
  await measureIdlePool(state)
  for (const toolName of Object.keys(state.project.hooks)) {
    if (await runVerifiedCall(state, toolName)) state.warmFirstCallsByTool[toolName]++
  }
}

/** Requests more processes than the pool has memory for, in a random order. */
async function saturatePool(state) {
  const toolNames = Object.keys(state.project.hooks)
  while (toolNames.length > 0) {
    const [toolName] = toolNames.splice(getRandomInteger(toolNames.length), 1)
    await Promise.all(Array.from({ length: BURST_CALL_COUNT }, () => runVerifiedCall(state, toolName)))
  }
}

/** `inject` returns the number of faults that it injected, or undefined for one. The key names the counter. */
function createFaults({ runner, project, counts, killedProbeEnvironments }) {
  function createProbeFault(launcherKind) {
    return {
      maxIntervalMs: 10_000,
      inject() {
        project.editLauncherFiles()
        return killProbe(launcherKind, killedProbeEnvironments, getRandomInteger)
      },
    }
  }

  const faults = {
    configRewrites: {
      maxIntervalMs: 300,
      inject: () => rewriteConfig(project.configFile, project.buildNextConfigText(), getRandomInteger),
    },
    killRounds: { maxIntervalMs: 300, inject: killIdleWarmProcesses },
    terminatedWorkers: { maxIntervalMs: 300, inject: () => terminateWorker(project.runnerOptions, getRandomInteger) },
    hostChildren: { maxIntervalMs: 300, inject: runHostChildren },
    importEdits: { maxIntervalMs: 2000, inject: () => project.editImportedFiles() },
    sessionStarts: {
      maxIntervalMs: 5000,
      inject: async () => assert.equal((await runner.runAsync('SessionStart')).decision, 'none'),
    },
    killedIdleForkServers: { maxIntervalMs: 2000, inject: () => killIdleForkServer(getRandomInteger) },
    interruptedForkRequests: { maxIntervalMs: 5000, inject: () => killForkServersDuringRequest(getRandomInteger) },
    killedShimProbes: createProbeFault('shim'),
    ...(project.hasUv && { killedUvProbes: createProbeFault('uv') }),
  }
  for (const counterName of Object.keys(faults)) counts[counterName] = 0
  return faults
}

/** Makes `callCount` random calls while it injects faults. */
async function runCallsWithFaults(state, faults, callCount) {
  const { counts } = state
  const targetCallCount = counts.calls + callCount
  const completion = Promise.withResolvers()

  async function runCallLoop() {
    while (counts.calls < targetCallCount) await runRandomCall(state)
    completion.resolve()
  }

  async function runFaultLoop([counterName, { maxIntervalMs, inject }]) {
    while (true) {
      await Promise.race([sleep(50 + getRandomInteger(maxIntervalMs), undefined, { ref: false }), completion.promise])
      if (counts.calls >= targetCallCount) return
      const faultCount = (await inject()) ?? 1
      counts[counterName] += faultCount
    }
  }

  const callLoops = Array.from({ length: CONCURRENT_CALLER_COUNT }, runCallLoop)
  const faultLoops = Object.entries(faults).map(runFaultLoop)
  await Promise.all([...callLoops, ...faultLoops])
}

async function closeRunner({ runner, project, killedProbeEnvironments, leakedEnvironments }) {
  await runner.close()
  await waitForChildrenToExit()
  for (const environment of project.listRetainedEnvironments()) {
    if (!killedProbeEnvironments.has(environment)) leakedEnvironments.add(environment)
  }
}

/** Closes the runner twice: right after the load, while probes and servers may be starting, and with a full pool. */
async function runPhase(state, faults, callCount) {
  await startSession(state)
  await runCallsWithFaults(state, faults, callCount)
  await closeRunner(state)

  await saturatePool(state)
  await measureIdlePool(state)
  state.counts.retainedEnvironments += state.project
    .listRetainedEnvironments()
    .filter(
      (environment) => !state.leakedEnvironments.has(environment) && !state.killedProbeEnvironments.has(environment),
    ).length
  await closeRunner(state)
}

function measureRssMib() {
  globalThis.gc()
  return Math.round(process.memoryUsage.rss() / 2 ** 20)
}

/** Verifies that each call ran its hook at most once, and returns the execution records by call id. */
function readExecutions({ project, decidedIds }) {
  const executions = new Map()
  for (const line of fs.readFileSync(project.executionLog, 'utf8').trim().split('\n')) {
    const [id, parentPid, origin] = line.split(' ')
    assert(!executions.has(Number(id)), `a hook ran twice for call ${id}`)
    executions.set(Number(id), { isHostChild: Number(parentPid) === process.pid, isFork: origin === 'fork' })
  }
  for (const id of decidedIds) assert(executions.has(id), `call ${id} returned a decision without running its hook`)
  return executions
}

/**
 * Counts each hook's warm runs under faults. A warm shell that starts a cold interpreter is also reported as warm, so an
 * interpreter counts only as a child of the host, and Python only as a fork.
 */
function countWarmRuns({ project, warmIdsByTool }, executions) {
  return mapHooks(project, (toolName, { runtime }) => {
    const warmRuns = warmIdsByTool[toolName].map((id) => executions.get(id))
    if (runtime === 'shell') return warmRuns.length
    return warmRuns.filter(({ isHostChild, isFork }) => isHostChild && (isFork || runtime !== 'python')).length
  })
}

/** Returns an object with the result of `getValue` for each hook. */
function mapHooks(project, getValue) {
  return Object.fromEntries(Object.entries(project.hooks).map(([name, hook]) => [name, getValue(name, hook)]))
}

function verifyResources({ project, counts, idlePoolSamples }, descriptorSamples, rssSamples) {
  assert(counts.killedHooks <= counts.killRounds / 10, 'killing idle warm processes failed too many hooks')
  assert.deepEqual(listPidsWithVariable('SOAK_MARKER', project.temporaryRoot), [], 'orphan processes remain')
  assert.deepEqual(fs.readdirSync(project.runnerOptions.env.TMPDIR), [], 'temporary files remain')
  assert(descriptorSamples.at(-1) <= descriptorSamples[1], `file descriptor leak: ${descriptorSamples}`)
  assert(rssSamples.at(-1) <= rssSamples[4] * 1.15, `memory leak: ${rssSamples} MiB`)
  for (const { processCount, privateMb } of idlePoolSamples) {
    assert(processCount <= MAX_POOL_PROCESSES, `the idle pool has ${processCount} processes`)
    assert(privateMb < MAX_IDLE_PRIVATE_MB, `the idle pool has ${privateMb} MB of private memory`)
  }
}

/** Verifies that the test has exercised every start path and every fault. A small `callCount` may not suffice. */
function verifyCoverage({ project, counts, warmFirstCallsByTool }, faults, warmRunsByTool) {
  for (const [toolName, { needsUv }] of Object.entries(project.hooks)) {
    assert(warmRunsByTool[toolName] > 0, `the hook ${toolName} had no warm run under faults`)
    // uv may build code, so it is probed only after a real call.
    assert(needsUv || warmFirstCallsByTool[toolName] > 0, `SessionStart never warmed the hook ${toolName}`)
  }
  for (const counterName of Object.keys(faults)) assert(counts[counterName] > 0, `the count of ${counterName} is 0`)
  assert(!project.hasUv || counts.retainedEnvironments > 0, 'no probe retained a uv environment')
}

export async function runLoadTest(temporaryRoot, callCount) {
  const project = new SoakProject(temporaryRoot)
  if (!project.hasUv) console.log('Skipping the `uv run` hooks: uv is not on PATH')
  const runner = HookRunner.load({ ...project.runnerOptions, trustProject: true })
  runner.register({
    event: 'PreToolUse',
    matcher: 'callback',
    handler: ({ input }) => ({ decision: input.action === 'forbidden' ? 'deny' : 'none' }),
  })

  const state = {
    runner,
    project,
    weightedToolNames: listWeightedToolNames(project),
    counts: { calls: 0, abortedCalls: 0, killedHooks: 0, retainedEnvironments: 0 },
    decidedIds: [],
    warmIdsByTool: mapHooks(project, () => []),
    warmFirstCallsByTool: mapHooks(project, () => 0),
    idlePoolSamples: [],
    killedProbeEnvironments: new Set(),
    leakedEnvironments: new Set(),
  }
  const faults = createFaults(state)

  const rssSamples = []
  const descriptorSamples = []
  for (let phase = 1; phase <= PHASE_COUNT; phase++) {
    await runPhase(state, faults, callCount / PHASE_COUNT)
    rssSamples.push(measureRssMib())
    descriptorSamples.push(countOpenDescriptors())
  }

  const warmRunsByTool = countWarmRuns(state, readExecutions(state))
  console.log({
    ...state.counts,
    warmRuns: warmRunsByTool,
    warmFirstCalls: state.warmFirstCallsByTool,
    idleProcesses: state.idlePoolSamples.map(({ processCount }) => processCount).join(' '),
    idlePrivateMb: state.idlePoolSamples.map(({ privateMb }) => Math.round(privateMb)).join(' '),
    leakedEnvironments: state.leakedEnvironments.size,
    descriptors: descriptorSamples.join(' '),
    rssMib: rssSamples.join(' '),
  })
  verifyResources(state, descriptorSamples, rssSamples)
  verifyCoverage(state, faults, warmRunsByTool)
  assert.deepEqual(
    [...state.leakedEnvironments],
    [],
    'uv environments remain after close(), but no fault killed their probes',
  )
}
