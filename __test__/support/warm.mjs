// Observes the pool of warm processes, and asserts how hooks were started.
import { expect } from 'vitest'
import { IS_LINUX } from './platform.mjs'
import { listChildProcesses } from './processes.mjs'
import { createProject } from './project.mjs'
import { waitUntil } from './wait.mjs'

/** The cheapest command that starts warm on this platform. */
const PROBE_COMMAND = IS_LINUX ? 'true' : 'node -e 0'
const MAX_WARM_ATTEMPTS = 6

/** Lists the sleeping children of `hostPid`. While no hook runs, these are its idle warm processes. */
export function listWarmProcesses(hostPid = process.pid) {
  return listChildProcesses(hostPid).filter(({ state }) => state.startsWith('S'))
}

/**
 * Waits until the pool has replaced the warm processes that earlier calls requested. This also ends for a hook that
 * gets no warm process: the condition is that a probe hook, requested later, starts warm, and that no child is still
 * initializing.
 */
export async function waitForPoolRefill() {
  // A new working directory gives the probe a new pool key, so its first call is always cold.
  const probeRunner = createProject().createRunner({ preToolUse: [PROBE_COMMAND] })
  await waitUntil(() => probeRunner.runPreToolUse('probe', '').hooks[0].startMode === 'warm')
  // The pool starts some processes only after others, so the list must also be the same twice in a row.
  let previousPids
  await waitUntil(() => {
    const children = listChildProcesses()
    const pids = children.map(({ pid }) => pid).join()
    const isSettled = pids === previousPids && !children.some(({ state }) => /^[RD]/.test(state))
    previousPids = pids
    return isSettled
  })
}

/** Asserts that at least one hook ran, and that every hook has `expectedStartMode`. `'none'` means no process started. */
export function expectStartMode(result, expectedStartMode) {
  const startModes = result.hooks.map(({ startMode }) => startMode ?? 'none')
  expect(new Set(startModes), 'start modes').toEqual(new Set([expectedStartMode]))
}

/**
 * Repeats `runCall` until all of its hooks start warm, and returns that result. The first call only requests the warm
 * processes, and a later one may precede their readiness. Fails after `MAX_WARM_ATTEMPTS` calls.
 */
export async function callUntilWarm(runCall) {
  let result = await runCall()
  for (let attempt = 1; attempt < MAX_WARM_ATTEMPTS; attempt++) {
    if (result.hooks.every(({ startMode }) => startMode === 'warm')) break
    await waitForPoolRefill()
    result = await runCall()
  }
  expectStartMode(result, 'warm')
  return result
}

/** Runs `runCall` before and after a pool refill, asserts the start mode of both calls, and returns the second result. */
export async function callAroundPoolRefill(runCall, expectedStartMode) {
  expectStartMode(await runCall(), expectedStartMode)
  await waitForPoolRefill()
  const result = await runCall()
  expectStartMode(result, expectedStartMode)
  return result
}
