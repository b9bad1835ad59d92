'use strict'
// Reads, compiles and links a hook's modules before the call, and evaluates none of them.
//
// Node starts the real entry, with module hooks that pause it. An ES module graph is linked depth first before any of it
// is evaluated, so the pause is in the resolution of an import that is appended to the entry. A CommonJS entry pauses
// when it is read.

const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')
const { fileURLToPath, pathToFileURL } = require('node:url')
const { CommonJsCompiler, isCommonJs } = require('./commonjs.cjs')
const { compileEagerly } = require('./v8-flags.cjs')
const { FileSnapshot } = require('./file-snapshot.cjs')
const { stripTypes } = require('./typescript.cjs')
const { compileWebAssembly } = require('./webassembly.cjs')

const ENTRY_STATE_PATH = path.join(__dirname, 'entry-state.mjs')
const ENTRY_STATE_URL = pathToFileURL(ENTRY_STATE_PATH).href
/** After a newline, an `import` cannot complete an unfinished statement, so a syntax error stays one. */
const ENTRY_SUFFIX = `\nimport { entryState as __hookEntry } from ${JSON.stringify(ENTRY_STATE_URL)}; __hookEntry.hasSettled = true`
/** Not a path, a URL or a subpath import. */
const PACKAGE_PATTERN = /^[^./#][^:]*$/
/** Before this version, module hooks change how an imported CommonJS module is loaded. */
const MIN_NODE_VERSION = 26

/** @param {string} script empty if the runner requests no read-ahead */
function canReadAhead(script) {
  const isSource = script !== '' && /^(\.[cm]?[jt]s)?$/.test(path.extname(script))
  return isSource && Number.parseInt(process.versions.node) >= MIN_NODE_VERSION
}

/**
 * @param {string} script an absolute path

 * @param {(isCurrent: () => boolean) => void} pause blocks until the hook may run
 */
function readAhead(script, pause) {
  /** @type {typeof import('./entry-state.mjs')} */
  const { entryState } = require(ENTRY_STATE_PATH)
  const snapshot = new FileSnapshot()
  const compiler = new CommonJsCompiler(snapshot)
  /** @type {Set<string>} */
  const linkedFiles = new Set()

  /** @type {import('node:module').ModuleHooks} */
  let hooks
  /** @type {string | undefined} */
  let entryUrl
  let stopEagerCompilation = () => {}

  function finishLoading() {
    hooks.deregister()
    compiler.compilePendingFiles()
    // The first comparison only compiles the code that performs it.
    snapshot.isCurrent()
    pause(() => snapshot.isCurrent())
  }

  /** @type {import('node:module').ResolveHookSync} */
  function resolve(specifier, context, nextResolve) {
    stopEagerCompilation()
    if (specifier === ENTRY_STATE_URL) {
      finishLoading()
      return { url: ENTRY_STATE_URL, shortCircuit: true }
    }
    if (PACKAGE_PATTERN.test(specifier) && !Module.isBuiltin(specifier) && context.parentURL?.startsWith('file:')) {
      snapshot.addPackage(specifier, fileURLToPath(context.parentURL))
    }
    return snapshot.watchResolution(() => nextResolve(specifier, context))
  }

  /** @type {import('node:module').LoadHookSync} */
  function load(url, context, nextLoad) {
    stopEagerCompilation()
    // Node loads an entry twice if it must detect the module type.
    entryUrl ??= url
    if (url.startsWith('file:')) {
      snapshot.addFile(fileURLToPath(url))
      snapshot.addPackageScope(fileURLToPath(url))
    }
    const result = loadTypeScriptModule(url, context.format) ?? nextLoad(url, context)
    if (!url.startsWith('file:') || result.format === 'json' || result.format === 'wasm') return result

    const source = typeof result.source === 'string' ? result.source : new TextDecoder().decode(result.source)
    if (isCommonJs(source, result.format)) {
      compiler.addFile(fileURLToPath(url))
      if (url === entryUrl) finishLoading()
      return result
    }
    linkedFiles.add(fileURLToPath(url))
    compileWebAssembly(fileURLToPath(url), source)
    if (result.format === 'module') stopEagerCompilation = compileEagerly(source)
    return url === entryUrl ? { ...result, source: source + ENTRY_SUFFIX } : result
  }

  /**
   * Returns what Node would make of a TypeScript ES module, unless Node would print a warning or an error for it.
   * @param {string} url
   * @param {string | null | undefined} format
   */
  function loadTypeScriptModule(url, format) {
    if (!/^file:.*\.m?ts$/.test(url) || url.includes('/node_modules/') || format?.startsWith('commonjs'))
      return undefined
    const file = fileURLToPath(url)
    const hasDeclaredType = format === 'module-typescript'
    if (!hasDeclaredType && snapshot.addPackageScope(file)) return undefined
    const code = stripTypes(new TextDecoder().decode(fs.readFileSync(file)))
    if (!hasDeclaredType && isCommonJs(code, undefined)) return undefined
    return { format: 'module', source: `${code}\n\n//# sourceURL=${url}`, shortCircuit: true }
  }

  return {
    prepareEntry() {
      snapshot.addFile(script)
      hooks = Module.registerHooks({ resolve, load })
      return script
    },
    /** @param {string[]} requiredFiles */
    collectHints: (requiredFiles) => compiler.collectHints(requiredFiles.filter((file) => !linkedFiles.has(file))),
    /** True if an ES module entry has run to its end, including any top-level await. */
    hasEntrySettled: () => entryState.hasSettled,
  }
}

module.exports = { canReadAhead, readAhead }
