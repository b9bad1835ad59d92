'use strict'
// Compiles the WebAssembly files that a module names. V8 reuses the code for a later module with the same bytes.

const fs = require('node:fs')
const path = require('node:path')
const { runWithFlag } = require('./v8-flags.cjs')

const FILE_PATTERN = /['"`]([\w./-]+\.wasm)['"`]/g
/** Prevents garbage collection of the code. @type {Map<string, unknown>} */
const modulesByFile = new Map()
let remainingBytes = 2 * 1024 * 1024

/**
 * @param {string} importer
 * @param {string} source the text of `importer`
 */
function compileWebAssembly(importer, source) {
  if (!source.includes('.wasm')) return
  for (const [, specifier] of source.matchAll(FILE_PATTERN)) {
    const file = path.resolve(path.dirname(importer), specifier)
    try {
      const stats = fs.statSync(file)
      if (modulesByFile.has(file) || !stats.isFile() || stats.size > remainingBytes) continue
      remainingBytes -= stats.size
      const compile = () => new WebAssembly.Module(fs.readFileSync(file))
      modulesByFile.set(file, runWithFlag('wasm-lazy-compilation', false, compile))
    } catch {
      // The text may not be the path of a module.
    }
  }
}

module.exports = { compileWebAssembly, modulesByFile }
