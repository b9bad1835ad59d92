import fs from 'node:fs'

/** Reads a file under /proc. Returns '' if it is unreadable, as when its process has exited. */
export function readProcFile(relativePath) {
  try {
    return fs.readFileSync(`/proc/${relativePath}`, 'latin1')
  } catch {
    return ''
  }
}

/** Returns the target of a descriptor, such as `socket:[1]`, or '' if it is not open. */
export function readDescriptorTarget(pid, descriptor) {
  try {
    return fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`)
  } catch {
    return ''
  }
}

/** Returns `fileName` of every thread of a process, or no texts if the process has exited. */
export function readThreadFiles(pid, fileName) {
  try {
    return fs.readdirSync(`/proc/${pid}/task`).map((threadId) => readProcFile(`${pid}/task/${threadId}/${fileName}`))
  } catch {
    return []
  }
}

/** Lists the children of every thread of a process, including zombies. */
export function listChildPids(parentPid = process.pid) {
  return readThreadFiles(parentPid, 'children').flatMap((text) => text.split(' ').filter(Boolean))
}

export function readVariable(pid, name) {
  const entries = readProcFile(`${pid}/environ`).split('\0')
  return entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1)
}

/** Includes the process's share of the anonymous pages that a fork server and its forks have in common. */
export function readPrivateBytes(pid) {
  const rollup = readProcFile(`${pid}/smaps_rollup`)
  const getBytes = (field) => 1024 * Number(rollup.match(new RegExp(`^${field}: +(\\d+) kB`, 'm'))?.[1] ?? 0)
  return getBytes('Private_Clean') + Math.max(getBytes('Private_Dirty'), getBytes('Pss_Anon'))
}

export function listPidsWithVariable(name, value) {
  return fs.readdirSync('/proc').filter((pid) => readProcFile(`${pid}/environ`).includes(`${name}=${value}`))
}

export function countOpenDescriptors() {
  return fs.readdirSync('/proc/self/fd').length
}
