// Reads process statistics from /proc. Linux only.
import fs from 'node:fs'
import { computeSum } from './statistics.mjs'

const CLOCK_TICKS_PER_SECOND = 100

/**
 * Returns the result of `read`, or `undefined` if the process or thread that it reads has exited.
 * @template T
 * @param {() => T} read
 */
function readUnlessExited(read) {
  try {
    return read()
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error)
    if (code !== 'ENOENT' && code !== 'ESRCH') throw error
  }
}

/**
 * Returns an empty string if the process or thread has exited.
 * @param {string} filePath
 */
function readProcFile(filePath) {
  return readUnlessExited(() => fs.readFileSync(filePath, 'utf8')) ?? ''
}

/** @param {number} pid */
function listThreadDirectories(pid) {
  const threadIds = readUnlessExited(() => fs.readdirSync(`/proc/${pid}/task`)) ?? []
  return threadIds.map((threadId) => `/proc/${pid}/task/${threadId}`)
}

/**
 * @param {number} pid
 * @returns {number[]}
 */
function listDescendantPids(pid) {
  const childPids = listThreadDirectories(pid).flatMap((directory) =>
    readProcFile(`${directory}/children`).split(' ').filter(Boolean).map(Number),
  )
  return [...childPids, ...childPids.flatMap(listDescendantPids)]
}

/**
 * Returns the fields of `stat` that follow the name, starting with the state.
 * @param {string} directory Of a process or thread.
 */
function readStatFields(directory) {
  const text = readProcFile(`${directory}/stat`)
  return text.slice(text.lastIndexOf(') ') + 2).split(' ')
}

/**
 * Returns whether a thread of the process or of a descendant is runnable or waits for disk I/O.
 * @param {number} pid
 */
export function hasRunningThread(pid) {
  const threadDirectories = [pid, ...listDescendantPids(pid)].flatMap(listThreadDirectories)
  return threadDirectories.some((directory) => ['R', 'D'].includes(readStatFields(directory)[0]))
}

/**
 * Returns the CPU time of the process itself: utime and stime.
 * @param {number} pid
 */
export function readOwnCpuSeconds(pid) {
  return computeSum(readStatFields(`/proc/${pid}`).slice(11, 13).map(Number)) / CLOCK_TICKS_PER_SECOND
}

/**
 * Returns the CPU time of the process, of its live descendants, and of the children that any of them has reaped.
 * The kernel does not account for a child whose parent ignores SIGCHLD or exits first.
 * @param {number} pid
 */
export function readTreeCpuSeconds(pid) {
  // utime, stime, cutime and cstime.
  const tickCounts = [pid, ...listDescendantPids(pid)].flatMap((id) => readStatFields(`/proc/${id}`).slice(11, 15))
  return computeSum(tickCounts.map(Number)) / CLOCK_TICKS_PER_SECOND
}

/**
 * Returns the total memory of the process's descendants, in MiB. Only PSS includes the pages that forks share.
 * @param {number} pid
 */
export function readDescendantMemory(pid) {
  const text = listDescendantPids(pid)
    .map((id) => readProcFile(`/proc/${id}/smaps_rollup`))
    .join('')
  const sumMatchesMb = (/** @type {RegExp} */ pattern) =>
    computeSum(Array.from(text.matchAll(pattern), ([, sizeKb]) => Number(sizeKb))) / 1024
  return { privateMb: sumMatchesMb(/^Private_(?:Clean|Dirty): +(\d+)/gm), pssMb: sumMatchesMb(/^Pss: +(\d+)/gm) }
}

/**
 * Returns the voluntary context switches, by thread id, of this process's threads whose name starts with `namePrefix`.
 * @param {string} namePrefix
 */
export function readContextSwitchCounts(namePrefix) {
  /** @type {Map<string, number>} */
  const counts = new Map()
  for (const threadId of fs.readdirSync('/proc/self/task')) {
    const status = readProcFile(`/proc/self/task/${threadId}/status`)
    if (!status.startsWith(`Name:\t${namePrefix}`)) continue
    const match = status.match(/^voluntary_ctxt_switches:\s+(\d+)/m)
    counts.set(threadId, Number(match?.[1]))
  }
  return counts
}
