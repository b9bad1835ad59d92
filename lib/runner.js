'use strict'
// The public class. index.d.ts documents it. Each module adds to the host's startup, so most load at their first use.

const { resolve: resolvePath } = require('node:path')
const { createEventCall, createToolCall, validateOptional } = require('./call.js')
const { getWorkingDirectory, serializeEnvironment } = require('./environment.js')
const { createArgumentError, createConfigError, getErrorMessage } = require('./errors.js')

const { BOOTSTRAP_DIRECTORY, loadNative } = require('./native.js')

/** @import { AsyncContext, Diagnostic, HookResult, LoadOptions } from '..' */

/** Passed to the constructor by the static factories, instead of an inline config. */
class ConfigSource {
  /**
   * @param {import('./binding').ConfigOrigin} origin
   * @param {string} text the config's JSON for `Inline`, its path for `File`, and empty for `Discover`
   */
  constructor(origin, text) {
    this.origin = origin
    this.text = text
  }
}

class HookRunner {
  #nativeRunner
  #driver
  #callbacks

  /**
   * @param {import('..').HookConfig | ConfigSource} [config]
   * @param {LoadOptions} [options]
   */
  constructor(config, options) {
    validateOptional(options, 'options', 'object')
    const { cwd, env, handlers, ...nativeOptions } = options ?? {}
    validateOptions(cwd, env, handlers)

    // These modules load the addon, so they are required with the first runner.
    const { CallbackRegistry } = require('./callbacks.js')
    const { Driver } = require('./driver.js')
    const { ConfigOrigin } = loadNative()

    const projectDirectory = resolvePath(getWorkingDirectory(), cwd ?? '')
    this.#callbacks = new CallbackRegistry({ ...handlers })
    const source = this.#resolveConfigSource(config)
    this.#nativeRunner = createNativeRunner(source, { ...nativeOptions, cwd: projectDirectory, env, handlers })
    const isDiscovered = source.origin === ConfigOrigin.Discover
    if (!isDiscovered) throwOnConfigErrors(JSON.parse(this.#nativeRunner.listDiagnostics()))
    this.#nativeRunner.activateHooks()

    // Discovered hooks run in their project directory, even if the host later changes its working directory.
    const fixedCwd = cwd !== undefined || isDiscovered ? projectDirectory : undefined
    this.#driver = new Driver(this.#nativeRunner, this.#callbacks, fixedCwd, env && { ...env })
  }

  /**
   * @param {string | URL} pathOrUrl
   * @param {import('..').Options} [options]
   */
  static fromFile(pathOrUrl, options) {
    const isFileUrl = typeof pathOrUrl === 'object' && pathOrUrl?.protocol === 'file:'
    const path = isFileUrl ? require('node:url').fileURLToPath(pathOrUrl.href) : pathOrUrl
    if (typeof path !== 'string') throw createArgumentError(`The path must be a string, not ${typeof path}`)
    validateOptional(options?.cwd, 'cwd', 'string')
    const absolutePath = resolvePath(getWorkingDirectory(), options?.cwd ?? '', path)
    return new this(new ConfigSource(loadNative().ConfigOrigin.File, absolutePath), options)
  }

  /** @param {LoadOptions} [options] */
  static load(options) {
    return new this(new ConfigSource(loadNative().ConfigOrigin.Discover, ''), options)
  }

  /**
   * @param {string[]} messages
   * @param {unknown} toolOutput
   * @param {boolean} [isError]
   */
  static mergeOutput(messages, toolOutput, isError) {
    return require('./merge-output.js').mergeOutput(messages, toolOutput, Boolean(isError))
  }

  /** @type {(name: string, input: unknown, context?: AsyncContext) => HookResult} */
  runPreToolUse(name, input, context) {
    return this.#driver.runSync(createToolCall('PreToolUse', name, input, undefined, false, context))
  }

  /** @type {(name: string, input: unknown, context?: AsyncContext) => Promise<HookResult>} */
  async runPreToolUseAsync(name, input, context) {
    return this.#driver.runAsync(createToolCall('PreToolUse', name, input, undefined, false, context))
  }

  /** @type {(name: string, input: unknown, output: unknown, isError?: boolean, context?: AsyncContext) => HookResult} */
  runPostToolUse(name, input, output, isError, context) {
    return this.#driver.runSync(createToolCall('PostToolUse', name, input, output, isError, context))
  }

  /** @type {(name: string, input: unknown, output: unknown, isError?: boolean, context?: AsyncContext) => Promise<HookResult>} */
  async runPostToolUseAsync(name, input, output, isError, context) {
    return this.#driver.runAsync(createToolCall('PostToolUse', name, input, output, isError, context))
  }

  /** @type {(event: string, payload?: object, context?: AsyncContext) => HookResult} */
  run(event, payload, context) {
    return this.#driver.runSync(createEventCall(event, payload, context))
  }

  /** @type {(event: string, payload?: object, context?: AsyncContext) => Promise<HookResult>} */
  async runAsync(event, payload, context) {
    return this.#driver.runAsync(createEventCall(event, payload, context))
  }

  /** @param {import('..').HookEntry & { event: string }} hook */
  register(hook) {
    if (typeof hook?.event !== 'string') throw createArgumentError('register needs an object with an `event`')
    const { event, ...entry } = hook
    const { json, callbackIds } = this.#callbacks.serializeConfig({ hooks: { [event]: [entry] } })
    this.#driver.syncEnvironment()
    /** @type {import('./messages').RegisterResult} */
    const result = JSON.parse(this.#nativeRunner.registerHooks(json))
    if (result.type === 'rejected') {
      this.#driver.releaseCallbacks(callbackIds)
      throw createConfigError(result.diagnostics)
    }
    return () => {
      this.#nativeRunner.unregisterHooks(result.registrationId)
      this.#driver.releaseCallbacks(callbackIds)
    }
  }

  /** @type {(name: string, execute: (...args: any[]) => any, options?: import('..').WrapOptions) => Function} */
  wrapTool(name, execute, options) {
    return require('./adapters/wrap-tool.js').wrapTool(this, this.#driver, name, execute, options ?? {})
  }

  list() {
    this.#driver.syncEnvironment()
    return JSON.parse(this.#nativeRunner.listHooks())
  }

  diagnostics() {
    this.#driver.syncEnvironment()
    return JSON.parse(this.#nativeRunner.listDiagnostics())
  }

  reload() {
    this.#driver.syncEnvironment()
    this.#nativeRunner.reloadConfig()
    return this.diagnostics()
  }

  log() {
    return JSON.parse(this.#nativeRunner.getRunLog())
  }

  /** @param {string} [sessionId] */
  stats(sessionId) {
    validateOptional(sessionId, 'sessionId', 'string')
    return JSON.parse(this.#nativeRunner.getStats(sessionId))
  }

  hooksCommand(argument = '') {
    this.#driver.syncEnvironment()
    return this.#nativeRunner.runSlashCommand(String(argument))
  }

  async flush() {
    await require('./shutdown.js').flushRunner(this.#nativeRunner, this.#driver)
  }

  /** @param {{ timeoutMs?: number }} [options] */
  async close(options) {
    validateOptional(options, 'options', 'object')
    const { timeoutMs = Infinity, ...unknownOptions } = options ?? {}
    const [unknownKey] = Object.keys(unknownOptions)
    if (unknownKey) throw createArgumentError(`options has the unknown key \`${unknownKey}\`; expected timeoutMs`)
    if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
      throw createArgumentError(`options.timeoutMs must be a non-negative number, not ${String(timeoutMs)}`)
    }
    await require('./shutdown.js').closeRunner(this.#nativeRunner, this.#driver, timeoutMs)
  }

  /** @param {unknown} config */
  #resolveConfigSource(config) {
    if (config instanceof ConfigSource) return config
    const { json } = this.#callbacks.serializeConfig(config ?? {})
    return new ConfigSource(loadNative().ConfigOrigin.Inline, json)
  }
}

/**
 * Validates the options that are not sent to the addon unchanged. The addon validates the rest.
 * @param {unknown} cwd
 * @param {Record<string, unknown> | undefined} env
 * @param {import('..').HostHandlers | undefined} handlers
 */
function validateOptions(cwd, env, handlers) {
  validateOptional(cwd, 'cwd', 'string')
  validateOptional(env, 'env', 'object')
  validateOptional(handlers, 'handlers', 'object')
  for (const [name, value] of Object.entries(env ?? {})) {
    if (name.includes('=') || name.includes('\0')) {
      throw createArgumentError(`options.env key ${JSON.stringify(name)} must not contain "=" or NUL`)
    }
    if (String(value).includes('\0')) {
      throw createArgumentError(`options.env value for key ${JSON.stringify(name)} must not contain NUL`)
    }
  }
  for (const [handlerType, handler] of Object.entries(handlers ?? {})) {
    if (handler && typeof handler !== 'function') {
      throw createArgumentError(`options.handlers.${handlerType} must be a function, not ${typeof handler}`)
    }
  }
}

/**
 * @param {ConfigSource} source
 * @param {LoadOptions} options
 */
function createNativeRunner(source, { env, handlers, ...nativeOptions }) {
  const { NativeRunner } = loadNative()
  // The functions stay in JavaScript. The addon validates the handler types, and needs to know which have a function.
  const handlerEntries = Object.entries(handlers ?? {}).map(([handlerType, handler]) => [handlerType, Boolean(handler)])
  try {
    const optionsJson = JSON.stringify({ ...nativeOptions, handlers: Object.fromEntries(handlerEntries) })
    return new NativeRunner(source.origin, source.text, optionsJson, serializeEnvironment(env), BOOTSTRAP_DIRECTORY)
  } catch (error) {
    throw createArgumentError(getErrorMessage(error))
  }
}

/** @param {Diagnostic[]} diagnostics */
function throwOnConfigErrors(diagnostics) {
  if (diagnostics.some(({ severity }) => severity === 'error')) throw createConfigError(diagnostics)
}

exports.HookRunner = HookRunner
