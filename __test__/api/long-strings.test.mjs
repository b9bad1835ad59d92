// The addon escapes the long strings of an object. The result must equal that of `JSON.stringify`.
import { describe, expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

const ASCII_CHARACTERS = String.fromCharCode(...Array(128).keys())
const LONG_TEXT = `${ASCII_CHARACTERS}é\u2028😀\\u0072\\`.repeat(1000)

const OBJECTS = {
  'long members among others': { first: LONG_TEXT, 1: [LONG_TEXT], 'a"\ud800': LONG_TEXT, last: null },
  'members without JSON': { a: undefined, text: LONG_TEXT, b() {}, c: Symbol('c'), d: 1 },
  'a member with toJSON': { text: LONG_TEXT, member: { toJSON: (key) => key }, date: new Date(0) },
  'its own toJSON': { text: LONG_TEXT, toJSON: () => ({ replaced: LONG_TEXT }) },
  'a __proto__ key': { ['__proto__']: { a: 1 }, text: LONG_TEXT },
  'a lone surrogate': { text: `${LONG_TEXT}\ud83d` },
  'an array': [LONG_TEXT],
}

describe.each(Object.entries(OBJECTS))('an object with %s', (_description, object) => {
  test('is the same JSON as an input and as an output', () => {
    const project = createProject()
    const runner = project.createRunner({ postToolUse: ['cat "$HOOK_TOOL_INPUT_FILE" >input'] })
    const { output } = runner.runPostToolUse('a', object, object)
    expect(output === JSON.stringify(object)).toBe(true)
    expect(project.readFile('input') === output).toBe(true)
  })
})

test('a getter is called once', () => {
  let callCount = 0
  const input = {
    text: LONG_TEXT,
    get count() {
      return ++callCount
    },
  }
  createProject()
    .createRunner({ preToolUse: ['true'] })
    .runPreToolUse('a', input)
  expect(callCount).toBe(1)
})

test('a member that cannot be serialized is an argument error', () => {
  const runner = createProject().createRunner({ preToolUse: ['true'] })
  expect(() => runner.runPreToolUse('a', { text: LONG_TEXT, count: 1n })).toThrow('input cannot be serialized as JSON')
})

test("only a callback's mutation is a rewrite", () => {
  const input = { text: LONG_TEXT, count: 1 }
  const runCallback = (callback) =>
    createProject()
      .createRunner({ preToolUse: [(argument) => void callback(argument.input)] })
      .runPreToolUse('a', input).input
  expect(runCallback(() => {})).toBe(input)
  expect(runCallback((copy) => copy.count++).count).toBe(2)
  expect(runCallback((copy) => (copy.text += '!')).text === `${LONG_TEXT}!`).toBe(true)
})
