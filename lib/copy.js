'use strict'
// Copies the values that callbacks receive, so that a callback cannot change the caller's objects.

/**
 * Returns a deep copy that keeps prototypes and shares strings. It is iterative, so that depth cannot overflow the stack.
 * @template Value
 * @param {Value} value must be serializable as JSON
 * @returns {Value}
 */
function copyValue(value) {
  if (typeof value !== 'object' || value === null) return value
  /** @type {any[]} */
  const pendingContainers = []
  const copy = copyShallowly(value, pendingContainers)
  while (pendingContainers.length > 0) {
    const container = pendingContainers.pop()
    for (const key of Object.keys(container)) {
      const member = container[key]
      if (typeof member === 'object' && member !== null) container[key] = copyShallowly(member, pendingContainers)
    }
  }
  return copy
}

/**
 * @param {any} object
 * @param {object[]} pendingContainers receives the copy if its members must be copied too
 */
function copyShallowly(object, pendingContainers) {
  if (typeof object.toJSON === 'function' || !hasOnlyPublicState(object)) return copyOpaqueObject(object)
  const copy = Array.isArray(object) ? object.slice() : { ...object }
  const prototype = Object.getPrototypeOf(object)
  if (prototype !== Object.getPrototypeOf(copy)) Object.setPrototypeOf(copy, prototype)
  pendingContainers.push(copy)
  return copy
}

/** @param {object} object */
function hasOnlyPublicState(object) {
  return Array.isArray(object) || Object.prototype.toString.call(object) === '[object Object]'
}

/**
 * An object whose state cannot be copied, such as a `Map`, is shared.
 * @param {any} object
 */
function copyOpaqueObject(object) {
  if (Buffer.isBuffer(object)) return Buffer.from(object)
  if (object instanceof Date) return new Date(object)
  if (object instanceof URL) return new URL(object)
  return object
}

module.exports = { copyValue }
