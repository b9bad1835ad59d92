// The faults that the load test injects while calls are in progress.
import assert from 'node:assert/strict'
import { execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { listChildPids, readDescriptorTarget, readProcFile, readThreadFiles, readVariable } from './procfs.mjs'
import { writeFileAtomically } from './project.mjs'

const PACKAGE_ENTRY = path.resolve(import.meta.dirname, '../../index.js')
const CONTROL_FD = 7
const POLL_INTERVAL_MS = 2
const FORK_REQUEST_TIMEOUT_MS = 300
/** Covers a server's time from the receipt of a request to the reply of its fork. */
const MAX_FORK_KILL_DELAY_MICROSECONDS = 1500
const PROBE_TIMEOUT_MS = 1000
const MAX_PROBE_KILL_DELAY_MS = 30

/** Truncates the config file at a random length, then replaces it atomically with `text`. */
export async function rewriteConfig(configFile, text, getRandomInteger) {
  fs.writeFileSync(configFile, text.slice(0, getRandomInteger(text.length)))
  await sleep(getRandomInteger(5))
  writeFileAtomically(configFile, text)
}

/** Returns false if `pid` is no longer a child of this process. */
function signalChild(pid, signal) {
  if (!listChildPids().includes(pid)) return false
  try {
    return process.kill(pid, signal)
  } catch (error) {
    assert.equal(error.code, 'ESRCH')
    return false
  }
}

/** Returns the first truthy result of `getValue`, or undefined after `timeoutMs`. */
async function pollValue(getValue, timeoutMs) {
  const deadline = performance.now() + timeoutMs
  while (performance.now() < deadline) {
    const value = getValue()
    if (value) return value
    await sleep(POLL_INTERVAL_MS)
  }
  return undefined
}

/** An idle warm process is blocked reading a pipe and still has descriptor 4, its status pipe. */
function isIdleWarmProcess(pid) {
  return readProcFile(`${pid}/wchan`).includes('pipe_read') && fs.existsSync(`/proc/${pid}/fd/4`)
}

export function killIdleWarmProcesses() {
  for (const pid of listChildPids()) {
    if (isIdleWarmProcess(pid)) signalChild(pid, 'SIGKILL')
  }
}

function isUnixSocketWait(waitChannel) {
  return waitChannel.startsWith('unix_stream')
}

/** A new fork also has the control socket until it has replied, but it never waits on it. */
function isIdleForkServer(pid) {
  return readDescriptorTarget(pid, CONTROL_FD).startsWith('socket:') && isUnixSocketWait(readProcFile(`${pid}/wchan`))
}

/** Returns the number of servers that it killed: 0 or 1. */
export function killIdleForkServer(getRandomInteger) {
  const pids = listChildPids().filter(isIdleForkServer)
  return Number(pids.length > 0 && signalChild(pids[getRandomInteger(pids.length)], 'SIGKILL'))
}

/**
 * Stops the fork servers until a thread of the runner waits for a reply, then kills them: either with the request
 * unread, or at a random time after they resume. If a sync call blocks this thread meanwhile, the runner's reply timeout
 * expires instead. Returns the number of requests that it interrupted: 0 or 1.
 */
export async function killForkServersDuringRequest(getRandomInteger) {
  const pids = listChildPids().filter((pid) => isIdleForkServer(pid) && signalChild(pid, 'SIGSTOP'))
  if (pids.length === 0) return 0
  const hasPendingRequest = await pollValue(
    () => readThreadFiles(process.pid, 'wchan').some(isUnixSocketWait),
    FORK_REQUEST_TIMEOUT_MS,
  )
  for (const pid of pids) {
    if (!hasPendingRequest || getRandomInteger(4) > 0) signalChild(pid, 'SIGCONT')
    if (!hasPendingRequest) continue
    // `setTimeout` has a resolution of 1 ms.
    const delayMs = getRandomInteger(MAX_FORK_KILL_DELAY_MICROSECONDS) / 1000
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs)
    signalChild(pid, 'SIGKILL')
  }
  return hasPendingRequest ? 1 : 0
}

/** A shim's probe has the argument `-`, and uv's has the probe directory in PYTHONPATH. */
const PROBE_PREDICATES = {
  shim: (pid) => readProcFile(`${pid}/cmdline`).includes('\0-\0'),
  uv: (pid) => readVariable(pid, 'PYTHONPATH')?.endsWith('/launcher-probe'),
}

/**
 * Kills the next probe of `launcherKind` at a random time, and returns the number of probes that it killed: 0 or 1.
 * Adds the path at which that probe would retain its environment to `killedProbeEnvironments`.
 */
export async function killProbe(launcherKind, killedProbeEnvironments, getRandomInteger) {
  const isProbe = PROBE_PREDICATES[launcherKind]
  const pid = await pollValue(() => listChildPids().find(isProbe), PROBE_TIMEOUT_MS)
  await sleep(getRandomInteger(MAX_PROBE_KILL_DELAY_MS))
  if (!pid || !isProbe(pid)) return 0
  const environments = listChildPids(pid).map((interpreterPid) => readVariable(interpreterPid, 'VIRTUAL_ENV'))
  for (const environment of environments.filter(Boolean)) killedProbeEnvironments.add(`${environment}-hook-runner`)
  return Number(signalChild(pid, 'SIGKILL'))
}

/** Terminates a worker during a sync or async call. */
export async function terminateWorker(runnerOptions, getRandomInteger) {
  const method = getRandomInteger(2) === 0 ? 'runPreToolUse' : 'runPreToolUseAsync'
  const source = `const { workerData, parentPort } = require('worker_threads')
    const { HookRunner } = require(workerData.packageEntry)
    const runner = new HookRunner({ preToolUse: ['true', 'sleep 600'] }, workerData.runnerOptions)
    parentPort.postMessage('ready')
    runner.${method}('a', '')`
  const worker = new Worker(source, { eval: true, workerData: { packageEntry: PACKAGE_ENTRY, runnerOptions } })
  await once(worker, 'message')
  await sleep(getRandomInteger(20))
  await worker.terminate()
}

/** Starts child processes through Node, which installs its SIGCHLD handler, and checks an exit code. */
export async function runHostChildren() {
  execSync('true')
  const [exitCode] = await once(spawn('sh', ['-c', 'exit 7']), 'exit')
  assert.equal(exitCode, 7)
}
