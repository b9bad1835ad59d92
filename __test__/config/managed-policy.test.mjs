// `policyFiles`. The Rust tests of src/config cover the system policy directory.
import { expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { JSON_CONFIG, buildNamedConfig } from '../support/configs.mjs'
import { getDecision, getMessages } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const POLICY_FILE = '~/policy/policy.json'

function loadWithPolicy(project, options) {
  return project.loadRunner({ policyFiles: [project.resolvePath(POLICY_FILE)], ...options })
}

test('a hook of the same name neither overrides nor disables a managed hook', () => {
  const project = createProject({
    [POLICY_FILE]: buildNamedConfig({ a: 'echo managed a', b: 'echo managed b' }),
    [JSON_CONFIG]: { hooks: { a: { event: 'pre_tool_use', command: 'echo project' }, b: { disabled: true } } },
  })
  const runner = loadWithPolicy(project)
  expect(getMessages(runner)).toEqual(['managed a', 'managed b', 'project'])
  expect(runner.list()[0]).toMatchObject({ scope: 'managed', state: 'active' })
})

test.each(['~/.claude/settings.json', '.claude/settings.json'])('%s does not affect a managed hook', (file) => {
  const project = createProject({
    [POLICY_FILE]: { ...buildClaudeConfig('PreToolUse', ['echo "[$OWN$INJECTED]"']), env: { OWN: 'own' } },
    [file]: { disableAllHooks: true, env: { OWN: 'x', INJECTED: 'x' } },
  })
  expect(getMessages(loadWithPolicy(project, { claude: true }))).toEqual(['[own]'])
})

test.each([
  [{ command: 'exit 1' }, 'deny'],
  [{ command: 'exit 1', onFailure: 'warn' }, 'none'],
])('the managed guard %j returns %s', (guard, expectedDecision) => {
  expect(getDecision(loadWithPolicy(createProject({ [POLICY_FILE]: { preToolUse: [guard] } })))).toBe(expectedDecision)
})

test.each([
  ['is missing', (project) => project.removeFile(POLICY_FILE)],
  ['cannot be parsed', (project) => project.writeFile(POLICY_FILE, '{')],
  ['has an invalid entry', (project) => project.writeFile(POLICY_FILE, { stop: [{ command: 1 }] })],
])('a policy file that %s denies every tool call until it is repaired', (_, breakPolicy) => {
  const validPolicy = { preToolUse: ['true'] }
  const project = createProject({ [POLICY_FILE]: validPolicy })
  const runner = loadWithPolicy(project)
  breakPolicy(project)
  expect(runner.runPreToolUse('a', {})).toMatchObject({ decision: 'deny', reason: expect.stringContaining('policy') })
  expect(getDecision(loadWithPolicy(project))).toBe('deny')

  project.writeFile(POLICY_FILE, validPolicy)
  expect(getDecision(runner)).toBe('none')
})

test("a script beside the policy file takes precedence over the project's, and needs no trust", () => {
  const project = createProject({
    [POLICY_FILE]: { preToolUse: ['sh check.sh'] },
    '~/policy/check.sh': 'echo managed',
    'check.sh': 'echo project',
  })
  expect(getMessages(loadWithPolicy(project, { trustProject: false }))).toEqual(['managed'])
})
