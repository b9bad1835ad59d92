// Starts one worker process per contender, and sends it requests.
/** @import { Build, Contender, WorkerOptions, WorkerRequest, WorkerResponse } from './types.js' */
import { fork } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { benchmarkDirectory } from './environment.mjs'
import { hasRunningThread } from './procfs.mjs'

export const CALL_MODES = /** @type {const} */ (['sync', 'async'])
export const PEER_NAMES = /** @type {const} */ (['spawnSync', 'spawn', 'gemini'])
/** The minimum delay between requests. It is much shorter than a model's latency between two tool calls. */
const PAUSE_MS = 100
const IDLE_POLL_INTERVAL_MS = 15
const REQUIRED_IDLE_POLL_COUNT = 2
const IDLE_TIMEOUT_MS = 30_000

/**
 * @param {Build} build
 * @param {'sync' | 'async'} callMode
 */
export function getContenderName(build, callMode) {
  return build.name === 'current' ? callMode : `${build.name} ${callMode}`
}

/**
 * Each build's contenders follow a peer, so that neither build is measured while the other refills its warm pool.
 * @param {Build[]} builds
 */
function listContenders(builds) {
  /** @type {Contender[]} */
  const contenders = []
  for (const [index, peerName] of PEER_NAMES.entries()) {
    const build = builds.at(index)
    if (build) {
      for (const callMode of CALL_MODES) {
        const name = getContenderName(build, callMode)
        contenders.push({ name, implementation: callMode, buildDirectory: build.directory })
      }
    }
    contenders.push({ name: peerName, implementation: peerName })
  }
  return contenders
}

/**
 * @param {Contender} contender
 * @param {WorkerOptions} options
 */
async function startWorker(contender, { hooks, ballastMb, env }) {
  const workerPath = path.join(benchmarkDirectory, 'worker.mjs')
  const child = fork(workerPath, [JSON.stringify({ contender, hooks, ballastMb })], {
    cwd: benchmarkDirectory,
    env: { ...process.env, ...env },
    execArgv: [],
  })
  child.on('exit', (exitCode) => {
    if (exitCode) process.exit(exitCode)
  })
  await once(child, 'message')

  return {
    name: contender.name,
    pid: Number(child.pid),
    /**
     * @param {WorkerRequest} request
     * @returns {Promise<WorkerResponse>}
     */
    async sendRequest(request) {
      child.send(request)
      const [response] = await once(child, 'message')
      return response
    },
    async stopProcess() {
      child.disconnect()
      await once(child, 'exit')
    },
  }
}

/**
 * Resolves when the workers of all builds and peers are ready.
 * @param {Build[]} builds
 * @param {WorkerOptions} options
 */
export function startWorkers(builds, options) {
  return Promise.all(listContenders(builds).map((contender) => startWorker(contender, options)))
}

/**
 * Waits for `PAUSE_MS`, and on Linux until all workers and their descendants are idle, so that one contender's
 * background work does not slow the next one's call.
 * @param {{ name: string, pid: number }[]} workers
 */
export async function waitUntilIdle(workers) {
  const deadline = performance.now() + IDLE_TIMEOUT_MS
  await sleep(PAUSE_MS - REQUIRED_IDLE_POLL_COUNT * IDLE_POLL_INTERVAL_MS)
  let idlePollCount = 0
  while (idlePollCount < REQUIRED_IDLE_POLL_COUNT) {
    const intervalElapsed = sleep(IDLE_POLL_INTERVAL_MS)
    const busyWorker = workers.find(({ pid }) => process.platform === 'linux' && hasRunningThread(pid))
    if (busyWorker && performance.now() > deadline) {
      throw new Error(`Worker "${busyWorker.name}" or a descendant is still running after ${IDLE_TIMEOUT_MS} ms`)
    }
    idlePollCount = busyWorker ? 0 : idlePollCount + 1
    await intervalElapsed
  }
}

/** @param {{ stopProcess(): Promise<void> }[]} workers */
export async function stopWorkers(workers) {
  await Promise.all(workers.map((worker) => worker.stopProcess()))
}
