'use strict'
// Node's internal code is slow on first use, which dominates a small hook's run time. A warm process uses it early.

const fs = require('node:fs')
const path = require('node:path')
const { runWithFlag } = require('./v8-flags.cjs')

const SYNC_INPUT_PATTERN = /readFileSync\((0|['"]\/dev\/stdin['"])[,)]/

/**
 * @param {number} pipeFd a pipe at EOF, which this closes
 * @param {string} script the hook's entry, or empty if it is unknown
 */
function warmUpRuntime(pipeFd, script) {
  warmUpOutput()
  if (readsInputSynchronously(script)) fs.closeSync(pipeFd)
  else warmUpInput(pipeFd)
  warmUpFileReads()
}

/** @param {string} script */
function readsInputSynchronously(script) {
  try {
    return fs.statSync(script).isFile() && SYNC_INPUT_PATTERN.test(fs.readFileSync(script, 'utf8'))
  } catch {
    return false
  }
}

function warmUpOutput() {
  process.stdout.write('')
  process.stderr.write('')
  const { Writable } = require('node:stream')
  const nullStream = new Writable({ write: (_chunk, _encoding, callback) => callback() })
  const nullConsole = new console.Console(nullStream)
  nullConsole.log('%s', 'text')
}

/**
 * Opening stdin would make it non-blocking, so this reads another pipe with the same code.
 * @param {number} pipeFd
 */
function warmUpInput(pipeFd) {
  const { Socket } = require('node:net')
  const socket = new Socket({ fd: pipeFd, readable: true, writable: false })
  void parseChunks(socket)
  runPendingTicks()
  socket.push(Buffer.from('{}'))
  socket.push(null)
  runPendingTicks()
  socket.destroy()
}

/** The process blocks before its event loop starts, so nothing else would run the ticks and microtasks. */
function runPendingTicks() {
  // With NODE_PENDING_DEPRECATION, this function prints a warning.
  suppressWarnings(() => Reflect.get(process, '_tickCallback')?.())
}

/** @param {AsyncIterable<unknown>} stream */
async function parseChunks(stream) {
  try {
    for await (const chunk of stream) JSON.parse(`${chunk}`)
  } catch {
    // The stream was destroyed before its end.
  }
}

function warmUpFileReads() {
  const file = fs.realpathSync(path.resolve(__filename))
  const fd = fs.openSync(file, 'r')
  fs.readFileSync(fd, 'utf8')
  fs.closeSync(fd)
  fs.readFileSync(file).toString()
  fs.existsSync(path.join(path.dirname(file), path.basename(file)))
}

/** Starting Node fills the young generation, whose collection takes longer than a small hook. */
function collectGarbage() {
  const gc = runWithFlag('expose-gc', true, () => require('node:vm').runInNewContext('gc'))
  gc({ type: 'minor' })
  // The second collection promotes the survivors.
  gc({ type: 'minor' })
}

/**
 * @template T
 * @param {() => T} action
 */
function suppressWarnings(action) {
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return action()
  } finally {
    process.emitWarning = emitWarning
  }
}

module.exports = { collectGarbage, suppressWarnings, warmUpRuntime }
