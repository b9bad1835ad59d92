// Loads the checkouts to measure.
/** @import { Build } from './types.js' */
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'

const require = createRequire(import.meta.url)

/**
 * @param {Build['name']} name
 * @param {string} directory
 * @returns {Build}
 */
function loadBuild(name, directory) {
  const { HookRunner } = require(directory)
  return { name, directory, cliPath: path.join(directory, 'bin/hook-runner.js'), HookRunner }
}

/**
 * Returns this checkout's build, followed by the build in `baselineDirectory` if that is set.
 * @param {string | undefined} baselineDirectory
 */
export function loadBuilds(baselineDirectory) {
  const currentBuild = loadBuild('current', path.dirname(import.meta.dirname))
  if (baselineDirectory === undefined) return [currentBuild]

  if (!fs.existsSync(path.join(baselineDirectory, 'bin/hook-runner.js'))) {
    throw new Error(`--baseline "${baselineDirectory}" is not a hook-runner checkout: it has no bin/hook-runner.js`)
  }
  const directory = fs.realpathSync(baselineDirectory)
  if (directory === currentBuild.directory) {
    throw new Error(`--baseline "${baselineDirectory}" is the current checkout; pass the directory of another one`)
  }
  return [currentBuild, loadBuild('baseline', directory)]
}
