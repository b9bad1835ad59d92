'use strict'
// Node's type stripper takes more time and memory than Node itself, so only the first warm process of a hook loads it.
// The others find its results among the hints, by source text.

const Module = require('node:module')
const { appendHint, listHints } = require('./hints.cjs')
const { suppressWarnings } = require('./warmup.cjs')

/**
 * Returns JavaScript with the line and column numbers of `source`.
 * @param {string} source
 */
function stripTypes(source) {
  const hint = listHints('typescript').find(([knownSource]) => knownSource === source)
  if (hint) return hint[1]
  // The function warns that it is experimental.
  const code = suppressWarnings(() => Module.stripTypeScriptTypes(source))
  appendHint('typescript', source, code)
  return code
}

module.exports = { stripTypes }
