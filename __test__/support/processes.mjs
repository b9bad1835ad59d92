// Starts and inspects operating system processes.
import { execFileSync, spawn } from 'node:child_process'

/** Resolves to `{ stdout, stderr, code }`; `code` is the exit code or the signal name. The promise has a `child` field. */
export function runProcess(program, args, { cwd, env, input = '' } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } })
  const output = { stdout: '', stderr: '' }
  for (const streamName of ['stdout', 'stderr']) {
    child[streamName].setEncoding('utf8')
    child[streamName].on('data', (chunk) => {
      output[streamName] += chunk
    })
  }
  // Ignore EPIPE: the child may exit without reading stdin.
  child.stdin.on('error', () => {})
  child.stdin.end(input)

  const { promise, resolve } = Promise.withResolvers()
  child.on('close', (code, signal) => resolve({ ...output, code: code ?? signal }))
  return Object.assign(promise, { child })
}

function listProcesses() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
  const processes = []
  for (const [, pid, parentPid, state, commandLine] of table.matchAll(/^ *(\d+) +(\d+) +(\S+) *(.*)/gm)) {
    processes.push({ pid: Number(pid), parentPid: Number(parentPid), state, commandLine })
  }
  return processes
}

/** A zombie does not count as alive. */
export function isProcessAlive(pid) {
  return listProcesses().some((entry) => entry.pid === Number(pid) && !entry.state.startsWith('Z'))
}

/** Lists the children of `parentPid`, except the `ps` process that produces the list. */
export function listChildProcesses(parentPid = process.pid) {
  return listProcesses().filter((entry) => entry.parentPid === parentPid && !entry.commandLine.startsWith('ps '))
}
