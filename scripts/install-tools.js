'use strict'
// Installs a directory's locked dependencies if they are missing or outdated, so that `npm test` works on a fresh clone.
// Usage: node scripts/install-tools.js [directory, relative to the repository]

const { execSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')

/**
 * @param {string} file
 * @returns {number} 0 if `file` does not exist
 */
function getModificationTime(file) {
  return fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
}

/** @param {string} directory */
function hasOutdatedDependencies(directory) {
  const installTime = getModificationTime(path.join(directory, 'node_modules/.package-lock.json'))
  return installTime < getModificationTime(path.join(directory, 'package-lock.json'))
}

/** @param {string} directory */
function installDependencies(directory) {
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error'
  execSync(command, { cwd: directory, stdio: 'inherit' })
}

module.exports = { installDependencies }

if (require.main === module) {
  const directory = path.join(__dirname, '..', process.argv[2] ?? '')
  if (hasOutdatedDependencies(directory)) installDependencies(directory)
}
