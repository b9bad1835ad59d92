'use strict'
// The file that all warm processes of one hook inherit. Each line is a JSON array that starts with its kind.

const fs = require('node:fs')

const HINT_FD = 6
const MAX_FILE_BYTES = 4 * 1024 * 1024

/** @type {string[][] | undefined} */
let hints

/**
 * Returns the fields of each hint of `kind`.
 * @param {string} kind
 */
function listHints(kind) {
  hints ??= readHints()
  return hints.filter((hint) => hint[0] === kind).map((hint) => hint.slice(1))
}

/** @param {string[]} hint */
function formatHint(...hint) {
  return `${JSON.stringify(hint)}\n`
}

/** @param {string[]} hint */
function appendHint(...hint) {
  hints?.push(hint)
  if (fs.fstatSync(HINT_FD).size < MAX_FILE_BYTES) fs.writeSync(HINT_FD, formatHint(...hint))
}

function readHints() {
  const bytes = Buffer.alloc(fs.fstatSync(HINT_FD).size)
  fs.readSync(HINT_FD, bytes, 0, bytes.length, 0)
  // The last line is empty, or another process is still writing it.
  const lines = bytes.toString().split('\n').slice(0, -1)
  return lines.map((line) => JSON.parse(line))
}

function closeHints() {
  hints = []
  fs.closeSync(HINT_FD)
}

module.exports = { appendHint, closeHints, formatHint, listHints }
