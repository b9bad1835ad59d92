'use strict'
// Builds the addon into lib/ with @napi-rs/cli, which also generates lib/binding.js and lib/binding.d.ts.
// The CLI replaces each file by renaming, so a process that has the previous addon loaded is not affected.

const { spawnSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { installDependencies } = require('./install-tools.js')

const ROOT_DIRECTORY = path.join(__dirname, '..')
const NAPI_CLI_DIRECTORY = path.join(ROOT_DIRECTORY, 'node_modules/@napi-rs/cli')
const NAPI_ARGS = [
  ['build', '--platform', '--release', '--no-const-enum'],
  ['--output-dir', 'lib', '--js', 'binding.js', '--dts', 'binding.d.ts'],
  ['--', '--locked'],
].flat()

function checkCargo() {
  const { error } = spawnSync('cargo', ['--version'], { stdio: 'ignore' })
  if (error) {
    throw new Error('Building hook-runner needs Rust 1.100 or later, but cargo was not found: https://rustup.rs')
  }
}

function buildAddon() {
  checkCargo()
  if (!fs.existsSync(NAPI_CLI_DIRECTORY)) installDependencies(ROOT_DIRECTORY)
  const { bin } = require(path.join(NAPI_CLI_DIRECTORY, 'package.json'))
  const { status } = spawnSync(process.execPath, [path.join(NAPI_CLI_DIRECTORY, bin.napi), ...NAPI_ARGS], {
    cwd: ROOT_DIRECTORY,
    // Build output goes to stderr, because stdout carries the result of `npm pack`.
    stdio: ['ignore', process.stderr, 'inherit'],
  })
  if (status !== 0) throw new Error('napi build failed for hook-runner')
}

try {
  if (!process.env.HOOK_RUNNER_SKIP_BUILD) buildAddon()
} catch (error) {
  console.error(/** @type {Error} */ (error).message)
  process.exitCode = 1
}
