'use strict'
// The state of every file that a read-ahead depends on: the modules, and whatever decided how they resolve.

const fs = require('node:fs')
const path = require('node:path')

/** A second edit within this time of the first may leave the change time equal. */
const TIMESTAMP_GRANULARITY_MS = 20
const COARSE_TIMESTAMP_GRANULARITY_MS = 2000

class FileSnapshot {
  /** @type {Map<string, fs.Stats | undefined>} */
  #statsByPath = new Map()
  #startTime = Date.now()
  #hasRecentChange = false

  /**
   * @param {string} file
   * @returns {boolean} whether it exists
   */
  addFile(file) {
    if (!this.#statsByPath.has(file)) {
      const stats = readStats(file)
      this.#statsByPath.set(file, stats)
      // Node may have read the file already, so a change since the start of the snapshot counts too.
      if (stats && this.#isRecent(stats.ctimeMs)) this.#hasRecentChange = true
    }
    return this.#statsByPath.get(file) !== undefined
  }

  /**
   * Adds each path whose symbolic links Node resolves during `resolve`, with the package.json of its target.
   * @template T
   * @param {() => T} resolve
   */
  watchResolution(resolve) {
    const { realpathSync } = fs
    Reflect.set(fs, 'realpathSync', (/** @type {string} */ file, /** @type {undefined} */ options) => {
      this.addFile(file)
      const realFile = realpathSync(file, options)
      this.addPackageScope(realFile)
      return realFile
    })
    try {
      return resolve()
    } finally {
      Reflect.set(fs, 'realpathSync', realpathSync)
    }
  }

  /**
   * Adds each location at which Node looks for the package.json of `file`, up to the first that exists.
   * @param {string} file
   * @returns {boolean} whether one exists
   */
  addPackageScope(file) {
    return listAncestors(file).some((directory) => this.addFile(path.join(directory, 'package.json')))
  }

  /**
   * Adds each location at which Node looks for the package, up to the first that exists.
   * @param {string} specifier
   * @param {string} importer
   * @returns {boolean} whether the package exists
   */
  addPackage(specifier, importer) {
    const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
    for (const directory of listAncestors(importer)) {
      const packageDirectory = path.join(directory, 'node_modules', name)
      if (!this.addFile(packageDirectory)) continue
      this.addFile(path.join(packageDirectory, 'package.json'))
      return true
    }
    return false
  }

  /** True if no file has changed, appeared or disappeared since it was added. */
  isCurrent() {
    for (const [file, stats] of this.#statsByPath) {
      const currentStats = readStats(file)
      if (currentStats?.ctimeMs !== stats?.ctimeMs || currentStats?.ino !== stats?.ino) return false
    }
    return !this.#hasRecentChange
  }

  /** @param {number} changeTime */
  #isRecent(changeTime) {
    const granularity = changeTime % 1000 === 0 ? COARSE_TIMESTAMP_GRANULARITY_MS : TIMESTAMP_GRANULARITY_MS
    return changeTime > this.#startTime - granularity && changeTime < Date.now() + granularity
  }
}

/** @param {string} file */
function readStats(file) {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })
  } catch {
    // Node's resolver also treats a path that it cannot access as missing.
    return undefined
  }
}

/**
 * Returns the directories that contain `file`, nearest first.
 * @param {string} file
 */
function listAncestors(file) {
  const directories = []
  for (let current = file; current !== path.dirname(current); current = path.dirname(current)) {
    directories.push(path.dirname(current))
  }
  return directories
}

module.exports = { FileSnapshot }
