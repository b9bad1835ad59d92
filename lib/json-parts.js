'use strict'
// Leaves an object's long strings for the addon to escape, which is several times faster than `JSON.stringify`.

const { loadNative } = require('./native.js')

/**
 * The JSON of an object. Even indices hold JSON text, and odd indices hold the strings whose literals go in between.
 * @typedef {string[]} JsonParts
 */

const MIN_LONG_STRING_LENGTH = 2 ** 15
/** Each member costs one call of `JSON.stringify`. */
const MAX_MEMBER_COUNT = 64

/**
 * False for a string with a lone surrogate, which the addon would replace instead of escaping it.
 * @param {unknown} value
 * @returns {value is string}
 */
function isLongString(value) {
  return typeof value === 'string' && value.length >= MIN_LONG_STRING_LENGTH && value.isWellFormed()
}

/**
 * Returns `undefined`, without calling a getter, unless `value` is a plain object whose members include long strings
 * that fit within the payload limit.
 * @param {any} value
 * @returns {JsonParts | undefined}
 */
function splitIntoJsonParts(value) {
  if (typeof value !== 'object' || value === null) return undefined
  if (Object.getPrototypeOf(value) !== Object.prototype || 'toJSON' in value) return undefined
  const keys = Object.keys(value)
  if (keys.length > MAX_MEMBER_COUNT) return undefined
  const longStrings = keys.map((key) => Object.getOwnPropertyDescriptor(value, key)?.value).filter(isLongString)
  if (longStrings.length === 0 || getMinimumLength(longStrings) > loadNative().MAX_PAYLOAD_BYTES) return undefined

  const parts = []
  let json = '{'
  let separator = ''
  for (const key of keys) {
    const member = value[key]
    if (isLongString(member)) {
      parts.push(`${json}${separator}${JSON.stringify(key)}:`, member)
      json = ''
    } else {
      // The enclosing object makes `toJSON` receive `key`, and omits a member that has no JSON.
      const memberJson = JSON.stringify({ [key]: member }).slice(1, -1)
      if (memberJson === '') continue
      json += separator + memberJson
    }
    separator = ','
  }
  return [...parts, `${json}}`]
}

/**
 * Returns a string unchanged.
 * @param {string | JsonParts} parts
 */
function joinJsonParts(parts) {
  return typeof parts === 'string' ? parts : loadNative().joinJsonParts(parts)
}

/**
 * Returns a lower bound of the length of `joinJsonParts(parts)`.
 * @param {string | JsonParts} parts
 */
function getMinimumLength(parts) {
  return typeof parts === 'string' ? parts.length : parts.reduce((length, part) => length + part.length, 0)
}

/**
 * True if `value` still splits into `parts`.
 * @param {unknown} value
 * @param {string | JsonParts} parts
 */
function matchesJsonParts(value, parts) {
  if (typeof parts === 'string') return false
  const currentParts = splitIntoJsonParts(value)
  return currentParts?.length === parts.length && currentParts.every((part, index) => part === parts[index])
}

module.exports = { getMinimumLength, joinJsonParts, matchesJsonParts, splitIntoJsonParts }
