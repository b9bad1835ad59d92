// File syntaxes, encodings and line endings.
import { describe, expect, test } from 'vitest'
import { getDecision } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'
import { createRandomGenerator } from '../support/random.mjs'

const CONFIG_TEXTS = {
  'a.json': '{\n // a comment\n "Hooks": { "Pre_Tool": [{ "Command": "exit 2", "timeout_ms": "1500" },], },\n}',
  'a.toml': '# a comment\n[[hooks]]\ntrigger = "Pre_Tool"\ncommand = """\ntrue\nexit 2\n"""\ntimeout_secs = 1.5\n',
  'a.YML':
    '---\nhooks:\n  on-pre-tool:\n    - timeout: 1.5 # a comment\n      command: |\n        true\n        exit 2\n',
}

const ENCODERS = {
  plain: (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'UTF-8 BOM': (text) => `\ufeff${text}`,
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
}

describe.each(Object.keys(CONFIG_TEXTS))('%s', (file) => {
  test.each(Object.keys(ENCODERS))('loads with the encoding %s', (encoding) => {
    const encodeText = ENCODERS[encoding]
    const runner = createProject({ [file]: encodeText(CONFIG_TEXTS[file]) }).createRunnerFromFile(file)
    expect(runner.diagnostics()).toEqual([])
    expect(runner.list()[0].timeoutMs).toBe(1500)
    expect(runner.runPreToolUse('a', '')).toMatchObject({
      decision: 'deny',
      messages: expect.not.arrayContaining([expect.stringContaining('stderr')]),
    })
  })
})

function buildTomlHook(fields) {
  let toml = '[[hooks]]\n'
  for (const [key, value] of Object.entries(fields)) toml += `${key} = ${JSON.stringify(value)}\n`
  return toml
}

test('the same hook returns the same decision in every dialect', () => {
  const getRandomInteger = createRandomGenerator(7)
  const pickRandom = (choices) => choices[getRandomInteger(choices.length)]
  for (let iteration = 0; iteration < 25; iteration++) {
    const exitCode = pickRandom([0, 1, 2, 3])
    const matcher = pickRandom(['alpha', 'beta', 'alpha|beta'])
    const onFailure = pickRandom(['deny', 'warn'])
    const firstStatement = pickRandom(['true', 'echo "a: b # c"', "echo '中\\'"])
    const command = `${firstStatement}; exit ${exitCode}`
    const entry = { command, onFailure }
    const files = {
      'skill.json': { preToolUse: [{ ...entry, matcher }] },
      'atom.json': { hooks: { a: { ...entry, matcher, event: 'pre_tool_use' } } },
      'claude.json': { hooks: { PreToolUse: [{ matcher, hooks: [{ ...entry, type: 'command' }] }] } },
      'aura.yaml': { hooks: { PreToolUse: [{ ...entry, filter: matcher }] } },
      'atom.toml': buildTomlHook({ ...entry, matcher, trigger: 'pre_tool' }),
    }
    const isMatch = matcher !== 'beta'
    const isDenyingExit = exitCode === 2 || (onFailure === 'deny' && exitCode !== 0)
    const expectedDecision = isMatch && isDenyingExit ? 'deny' : 'none'

    const project = createProject(files)
    for (const file of Object.keys(files)) {
      expect(getDecision(project.createRunnerFromFile(file), 'alpha'), `${file}: ${command}`).toBe(expectedDecision)
    }
  }
})
