'use strict'
// Presents what a tool threw as one text, so that the hooks see its message, `stdout` and `cause` in a single call.

const { EventEmitter } = require('node:events')
const { getErrorMessage, isError } = require('../errors.js')
const { encodeValue, restoreValue } = require('./tool-value.js')

/** These usually hold identifiers that callers branch on. */
const IDENTIFIER_KEYS = new Set(['name', 'code', 'errno', 'syscall', 'signal'])
const IDENTIFIER_PATTERN = /^[A-Za-z_ ]+\d{0,4}$|^E2BIG$/

/**
 * A non-empty string inside a thrown value.
 * @typedef {object} TextField
 * @property {Record<string, unknown>} container
 * @property {string} key
 * @property {string} label precedes the field in the text
 */

/**
 * Returns the message, followed by a `[path] value` line for each other string in `thrown`, and a function that
 * applies a rewrite of that text to `thrown`.
 * @param {unknown} thrown
 * @returns {{ text: string, applyRewrite: (rewrite: string) => unknown }}
 */
function describeThrownValue(thrown) {
  const encoded = encodeValue(thrown, isHostObject)
  if (typeof encoded !== 'object' || encoded === null) {
    return { text: getErrorMessage(encoded), applyRewrite: (rewrite) => rewrite }
  }
  const rewritten = JSON.parse(JSON.stringify(encoded))
  const fields = listTextFields(rewritten, '')
  const hasMessage = isError(thrown) && fields[0]?.container === rewritten && fields[0].key === 'message'
  if (hasMessage) fields[0].label = ''
  const text = fields.map(({ container, key, label }) => `${label}${container[key]}`).join('')

  /** @param {string} rewrite */
  function applyRewrite(rewrite) {
    const values = splitAtLabels(rewrite, fields)
    if (values) {
      for (const [index, { container, key }] of fields.entries()) container[key] = values[index]
    } else {
      // The hook replaced the whole text, so none of the original strings may remain.
      for (const { container, key } of fields) container[key] = ''
      rewritten.message = rewrite
    }
    return restoreValue(thrown, encoded, rewritten)
  }
  return { text, applyRewrite }
}

/**
 * An error may refer to a socket or a request, whose state is not tool output and may hold the host's credentials.
 * @param {object} object
 */
function isHostObject(object) {
  return object instanceof EventEmitter || object instanceof EventTarget
}

/**
 * @param {Record<string, any>} container
 * @param {string} pathPrefix
 * @returns {TextField[]}
 */
function listTextFields(container, pathPrefix) {
  return Object.entries(container).flatMap(([key, member]) => {
    if (typeof member === 'object' && member !== null) return listTextFields(member, `${pathPrefix}${key}.`)
    const isIdentifier = IDENTIFIER_KEYS.has(key) && IDENTIFIER_PATTERN.test(member)
    const isText = typeof member === 'string' && member !== '' && !isIdentifier
    return isText ? [{ container, key, label: `\n[${pathPrefix}${key}] ` }] : []
  })
}

/**
 * Returns the value of each field, or `undefined` if a label is missing from `text`.
 * @param {string} text
 * @param {TextField[]} fields
 */
function splitAtLabels(text, fields) {
  if (fields.length === 0 || !text.startsWith(fields[0].label)) return undefined
  const values = []
  let start = fields[0].label.length
  for (const { label } of fields.slice(1)) {
    const end = text.indexOf(label, start)
    if (end === -1) return undefined
    values.push(text.slice(start, end))
    start = end + label.length
  }
  values.push(text.slice(start))
  return values
}

module.exports = { describeThrownValue }
