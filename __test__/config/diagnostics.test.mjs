// Invalid configs: what is reported, and which calls are blocked.
import { expect, test } from 'vitest'
import { JSON_CONFIG, TOML_CONFIG, YAML_CONFIG } from '../support/configs.mjs'
import { getDecision } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const INVALID_CONFIG = `{ "preToolUse": [
  { "command": "exit 2", "matcher": "bash" },
  { "command": "中文", "matcher": { "tool": "x" } },
  { "command": "true", "priorty": 1 }
], "postToolUze": [] }`

test('every problem is reported, with its location and a suggestion', () => {
  const project = createProject({ [JSON_CONFIG]: INVALID_CONFIG })
  const diagnostics = project.loadRunner().diagnostics()
  expect(diagnostics).toMatchObject([
    {
      file: project.resolvePath(JSON_CONFIG),
      line: 3,
      column: 33,
      severity: 'error',
      message: '`matcher` must be a string',
    },
    { line: 4, severity: 'warning', message: 'unknown key `priorty`; did you mean `priority`?' },
    { line: 5, column: 4, severity: 'error', message: 'unknown event `postToolUze`; did you mean `PostToolUse`?' },
  ])
  expect(diagnostics[1].text.replace(project.cwd, '')).toMatchInlineSnapshot(`
    "warning: unknown key \`priorty\`
     --> /.hooks.json:4:24
      |
    4 |   { "command": "true", "priorty": 1 }
      |                        ^^^^^^^^^
      |
      = help: did you mean \`priority\`?"
  `)
  expect(() => project.createRunnerFromFile(JSON_CONFIG)).toThrow(
    expect.objectContaining({ code: 'HOOK_CONFIG', line: 3, column: 33 }),
  )
})

test('with load, a valid guard still denies, and an invalid one returns decision "ask"', () => {
  const runner = createProject({ [JSON_CONFIG]: INVALID_CONFIG }).loadRunner()
  expect(runner.runPreToolUse('bash', '')).toMatchObject({
    decision: 'deny',
    notices: [expect.stringContaining('.hooks.json:3:33')],
  })
  expect(getDecision(runner, 'read')).toBe('ask')
})

test.each([
  [JSON_CONFIG, '{ "hooks": ', 'invalid JSON'],
  [JSON_CONFIG, '', 'empty'],
  [JSON_CONFIG, `${'['.repeat(129)}${']'.repeat(129)}`, '128 levels'],
  [JSON_CONFIG, '['.repeat(100_000), '128 levels'],
  [JSON_CONFIG, `{}${' '.repeat(4 * 2 ** 20)}`, '4 MiB'],
  [JSON_CONFIG, Buffer.from([0x7b, 0xd6, 0xd0, 0x7d]), 'UTF-8'],
  [JSON_CONFIG, '{ "hooks": ["exit 2"] }', 'must be an object'],
  [TOML_CONFIG, '[[hooks]]\nname = ', 'invalid TOML'],
  [TOML_CONFIG, '[[hook]]\ntrigger = "pre_tool"', 'did you mean `hooks`?'],
  [TOML_CONFIG, '[[hooks]]\nscript = "a.sh"', 'no `trigger`'],
  [YAML_CONFIG, 'hooks:\n  PreToolUse:\n\t- x', 'invalid YAML'],
  [YAML_CONFIG, 'hooks:\n  PreToolUse:\n    - { command: a, matcher: "*.py" }', 'invalid regex'],
  [YAML_CONFIG, 'hooks:\n  PreToolUse:\n    - command: a\n      command: b', /twice|duplicate/],
])('an invalid %s returns decision "ask" (case %#)', (file, content, expectedMessage) => {
  const runner = createProject({ [file]: content }).loadRunner()
  expect(runner.diagnostics()[0].message).toMatch(expectedMessage)
  expect(runner.runPreToolUse('a', { path: 'a.py' }).decision).toBe('ask')
})

test('an invalid entry that cannot be a blocking PreToolUse hook for the tool does not block it', () => {
  const config = { postToolUse: [{}], preToolUse: [{ async: true }, { command: 5, matcher: 'other' }] }
  const runner = createProject({ [JSON_CONFIG]: config }).loadRunner()
  expect(getDecision(runner)).toBe('none')
})

test('a credential in the quoted source line is masked', () => {
  const toml = '[[webhooks]]\ntrigger = "pre_tool"\nurl = "https://example.com/services/T0SECRET/${UNSET}"'
  const runner = createProject({ [TOML_CONFIG]: toml }).loadRunner()
  const diagnosticsJson = JSON.stringify(runner.diagnostics())
  expect(diagnosticsJson).toContain('`UNSET` is not set')
  expect(diagnosticsJson).not.toContain('T0SECRET')
})
