// Importing this module sets the environment that all workers and hooks inherit.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

/**
 * Returns the trimmed stdout, or `undefined` if `program` is absent or fails.
 * @param {string} program
 * @param {string[]} args
 */
function readProgramOutput(program, args) {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' })
  return status === 0 ? stdout.trim() : undefined
}

/**
 * Returns `undefined` if `program` is not on `PATH`.
 * @param {string} program
 */
export function readProgramVersion(program) {
  return readProgramOutput(program, ['--version'])?.match(/\d+(\.\d+)+/)?.[0]
}

export const benchmarkDirectory = import.meta.dirname
export const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'hook-runner-bench-'))
process.on('exit', () => fs.rmSync(temporaryDirectory, { recursive: true, force: true }))

// pyenv's default root depends on the real HOME. A shim contains the root's path, so it also works with another HOME.
export const pyenvShimDirectory = path.join(readProgramOutput('pyenv', ['root']) ?? temporaryDirectory, 'shims')
export const pyenvShimPath = path.join(pyenvShimDirectory, 'python3')

// Use the peers' best case. A version manager's shim and the .pth files of installed packages slow each Python start,
// so `python3` is that of an empty virtual environment. NODE_EXTRA_CA_CERTS slows each Node start.
const virtualEnvironmentDirectory = path.join(temporaryDirectory, 'python')
execFileSync('python3', ['-m', 'venv', '--without-pip', virtualEnvironmentDirectory])
const searchDirectories = (process.env.PATH ?? '').split(path.delimiter)
process.env.PATH = [path.join(virtualEnvironmentDirectory, 'bin'), path.dirname(process.execPath), ...searchDirectories]
  .filter((directory) => path.basename(directory) !== 'shims')
  .join(path.delimiter)
process.env.HOME = temporaryDirectory
process.env.PWD = benchmarkDirectory
for (const name of Object.keys(process.env)) {
  if (/^(NODE_EXTRA_CA_CERTS$|XDG_|UV_|npm_)/.test(name)) delete process.env[name]
}

/**
 * Returns whether `requiredProgram` is unset or installed. If not, prints that `label` is skipped.
 * @param {string | undefined} requiredProgram
 * @param {string} label
 */
export function checkRequiredProgram(requiredProgram, label) {
  if (requiredProgram === undefined) return true
  const isInstalled = readProgramVersion(requiredProgram === 'pyenv' ? pyenvShimPath : requiredProgram) !== undefined
  if (!isInstalled) console.log(`\nSkipped "${label}": ${requiredProgram} is not installed`)
  return isInstalled
}
