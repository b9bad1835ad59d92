'use strict'
// The `hook-runner/cli` export. cli.d.ts documents it.

const { serializeEnvironment } = require('./environment.js')
const { BOOTSTRAP_DIRECTORY, loadNative } = require('./native.js')

/** @param {string[]} args */
function main(args) {
  const { stdout, stderr, exitCode } = loadNative().runCli(args, serializeEnvironment(), BOOTSTRAP_DIRECTORY)
  process.exitCode = exitCode
  // Reading `process.stdout` or `process.stderr` opens the stream, so an unused one is left alone.
  if (stdout !== '') writeOutput(process.stdout, stdout)
  if (stderr !== '') writeOutput(process.stderr, stderr)
}

/**
 * @param {NodeJS.WriteStream} stream
 * @param {string} text
 */
function writeOutput(stream, text) {
  stream.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
    // A reader such as `head` may close the pipe early.
    if (error.code !== 'EPIPE') throw error
  })
  stream.write(text)
}

exports.main = main
