'use strict'
// Reads the environment and the working directory. In a worker or under jest, the C environment is not `process.env`.

/**
 * Serializes `process.env` as NUL-terminated `NAME=value` entries.
 * @param {Record<string, string | undefined>} [overrides] a value of `undefined` removes the variable
 */
function serializeEnvironment(overrides) {
  const { env } = process
  let block = ''
  for (const name of Object.keys(env)) {
    if (overrides && Object.hasOwn(overrides, name)) continue
    const value = env[name]
    if (value !== undefined) block += `${name}=${value}\0`
  }
  for (const name in overrides) {
    if (overrides[name] !== undefined) block += `${name}=${overrides[name]}\0`
  }
  return block
}

let lastProbe = { env: {}, isNative: false }

/** True if `process.env` is Node's own object, and not a replacement such as a test runner's copy. */
function isNativeProcessEnv() {
  const { env } = process
  if (env !== lastProbe.env) lastProbe = { env, isNative: rejectsAccessorProperties(env) }
  return lastProbe.isNative
}

/**
 * Only Node's own `process.env` throws `ERR_INVALID_OBJECT_DEFINE_PROPERTY` for an accessor property.
 * @param {object} env
 */
function rejectsAccessorProperties(env) {
  if (require('node:util').types.isProxy(env)) return false
  const probeKey = 'hook-runner probe'
  try {
    Object.defineProperty(env, probeKey, { get: () => undefined, configurable: true })
    Reflect.deleteProperty(env, probeKey)
    return false
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'ERR_INVALID_OBJECT_DEFINE_PROPERTY'
  }
}

let lastWorkingDirectory = ''

/** If the directory was deleted, returns its last known path with a suffix, so that hook failures can name it. */
function getWorkingDirectory() {
  try {
    lastWorkingDirectory = process.cwd()
    return lastWorkingDirectory
  } catch {
    return `${lastWorkingDirectory || process.env.PWD} (deleted)`
  }
}

module.exports = { getWorkingDirectory, isNativeProcessEnv, serializeEnvironment }
