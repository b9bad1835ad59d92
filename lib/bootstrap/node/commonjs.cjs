'use strict'
// Compiles the CommonJS files that a hook may require. The result is only in V8's compilation cache, which is keyed by
// source text, so a `require` still reads its file and runs what it finds.

const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')
const vm = require('node:vm')
const { compileEagerly } = require('./v8-flags.cjs')
const { formatHint, listHints } = require('./hints.cjs')
const { stripTypes } = require('./typescript.cjs')

const { compileWebAssembly } = require('./webassembly.cjs')

const WRAPPER_PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname']
const REQUIRE_PATTERN = /require\(\s*['"]([^'"\n]+)['"]\s*\)/g
const SOURCE_PATTERN = /\.c?[jt]s$/
const MAX_FILE_COUNT = 300
const MAX_TOTAL_BYTES = 2 * 1024 * 1024
/** Loading one of these built-in modules has no effect that a hook could observe. */
const PRELOADABLE_PATTERN =
  /^(node:)?(assert|buffer|child_process|crypto|events|fs|https?|net|os|path|readline|stream|string_decoder|timers|tty|url|util|zlib)(\/|$)/

class CommonJsCompiler {
  /** @type {Set<string>} */
  #files = new Set()
  #snapshot

  /** @param {InstanceType<typeof import('./file-snapshot.cjs').FileSnapshot>} snapshot */
  constructor(snapshot) {
    this.#snapshot = snapshot
  }

  /** @param {string} file */
  addFile(file) {
    if (this.#files.size < MAX_FILE_COUNT) this.#files.add(file)
  }

  /**
   * Returns a hint for each of the hook's files that was not compiled ahead, such as one with a computed path.
   * @param {string[]} loadedFiles
   */
  collectHints(loadedFiles) {
    const missedFiles = loadedFiles.filter((file) => !this.#files.has(file) && SOURCE_PATTERN.test(file))
    const hints = missedFiles.slice(0, MAX_FILE_COUNT - this.#files.size).map((file) => formatHint('require', file))
    return hints.join('')
  }

  /** Compiles the added and the hinted files, and those that they require with a string literal. */
  compilePendingFiles() {
    for (const [file] of listHints('require')) this.addFile(file)
    const pathCache = Reflect.get(Module, '_pathCache')
    const knownPathKeys = new Set(Object.keys(pathCache))
    let remainingBytes = MAX_TOTAL_BYTES
    for (const file of this.#files) {
      try {
        const stats = fs.statSync(file)
        if (!stats.isFile() || stats.size > remainingBytes) continue
        remainingBytes -= stats.size
        const source = fs.readFileSync(file, 'utf8')
        // Node would print a warning for an ES module.
        const mayBeModule = /\b(import|export|await)\b/.test(source)
        if (mayBeModule && !isCommonJs(source, file.endsWith('ts') ? 'typescript' : undefined)) continue
        this.#snapshot.addPackageScope(file)
        compileFile(file, source)
        compileWebAssembly(file, source)
        for (const [, specifier] of source.matchAll(REQUIRE_PATTERN)) this.#addRequiredFile(specifier, file)
      } catch {
        // The hook gets the same error if it requires the file.
      }
    }
    // The hook may create a file before it requires it.
    for (const key of Object.keys(pathCache)) {
      if (!knownPathKeys.has(key)) delete pathCache[key]
    }
  }

  /**
   * @param {string} specifier
   * @param {string} importer
   */
  #addRequiredFile(specifier, importer) {
    if (Module.isBuiltin(specifier)) {
      if (PRELOADABLE_PATTERN.test(specifier)) require(specifier)
      return
    }
    // Node remembers each package.json that it has read or missed.
    if (/^[./]/.test(specifier)) {
      const requiredPath = path.resolve(path.dirname(importer), specifier)
      if (!SOURCE_PATTERN.test(specifier)) this.#snapshot.addFile(path.join(requiredPath, 'package.json'))
    } else if (!this.#snapshot.addPackage(specifier, importer)) {
      // The hook may install the package.
      return
    }
    try {
      const file = this.#snapshot.watchResolution(() => Module.createRequire(importer).resolve(specifier))
      if (SOURCE_PATTERN.test(file)) this.addFile(file)
    } catch {
      // The text may be in a comment, or the module optional.
    }
  }
}

/**
 * Compiles exactly as `require` does, so that it finds the cache entry. `_compile` cannot run the code without
 * `exports`, whose getter throws.
 * @param {string} file
 * @param {string} source
 */
function compileFile(file, source) {
  const interruption = new Error('compiled')
  const receiver = Object.create(Module.prototype, {
    exports: {
      get() {
        throw interruption
      },
    },
  })
  const isTypeScript = file.endsWith('ts')
  // The flag would also apply to the type stripper.
  const stopEagerCompilation = isTypeScript ? () => {} : compileEagerly(source)
  try {
    Reflect.get(receiver, '_compile').call(receiver, source, file, isTypeScript ? 'commonjs-typescript' : 'commonjs')
  } catch (error) {
    if (error !== interruption) throw error
  } finally {
    stopEagerCompilation()
  }
}

/**
 * @param {string} source
 * @param {string | null | undefined} format from a load hook; if it names no module type, the syntax decides
 */
function isCommonJs(source, format) {
  if (format && format !== 'typescript') return format.startsWith('commonjs')
  const code = format ? stripTypes(source) : source
  try {
    vm.compileFunction(code, WRAPPER_PARAMETERS)
    return true
  } catch {
    return false
  }
}

module.exports = { CommonJsCompiler, isCommonJs }
