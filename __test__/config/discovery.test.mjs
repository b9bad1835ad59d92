// Which files `HookRunner.load` reads, their order, and overriding.
import { expect, test } from 'vitest'
import { JSON_CONFIG, TOML_CONFIG, YAML_CONFIG, buildNamedConfig, listConfiguredHooks } from '../support/configs.mjs'
import { getMessages } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

test('hooks from all files and callbacks run in one order, which list() reports', () => {
  const buildToml = (name) => `[[hooks]]\nname = "${name}"\ntrigger = "pre_tool"\ncommand = "echo ${name}"`
  const buildYaml = (name, priority) =>
    `hooks:\n  PreToolUse:\n    - { name: ${name}, command: echo ${name}, priority: ${priority} }`
  const project = createProject({
    '~/.atomcode/hooks.json': buildNamedConfig({ b: 'echo b' }),
    [JSON_CONFIG]: buildNamedConfig({ c: 'echo c' }),
    [`~/${TOML_CONFIG}`]: buildToml('d'),
    [TOML_CONFIG]: buildToml('e'),
    [`~/${YAML_CONFIG}`]: buildYaml('f', 0),
    [YAML_CONFIG]: buildYaml('a', 5),
  })
  const runner = project.loadRunner()
  runner.register({ event: 'PreToolUse', name: 'g', handler: () => ({ message: 'g' }) })

  const expectedOrder = ['a', 'b', 'c', 'd', 'e', 'f', 'g']
  expect(getMessages(runner)).toEqual(expectedOrder)
  expect(listConfiguredHooks(runner).map(({ name }) => name)).toEqual(expectedOrder)
  expect(runner.list().at(-1).name).toBe('auto-commit')
})

test('a project hook overrides or disables a user hook of the same name, but not a built-in', () => {
  const project = createProject({
    '~/.atomcode/hooks.json': buildNamedConfig({ a: 'echo user a', b: 'echo user b', c: 'echo user c' }),
    [JSON_CONFIG]: {
      hooks: {
        a: { event: 'pre_tool_use', command: 'echo project a' },
        b: { disabled: true },
        'tool-audit-log': { disabled: true },
      },
    },
  })
  const runner = project.loadRunner()
  expect(getMessages(runner)).toEqual(['user c', 'project a'])
  const states = listConfiguredHooks(runner).map(({ state }) => state)
  expect(states).toEqual(['overridden', 'overridden', 'active', 'active', 'disabled', 'disabled'])
  expect(runner.stats().records).toHaveLength(1)
})

test("if cwd is the home directory, the user's files load once", () => {
  const project = createProject({ [`~/${YAML_CONFIG}`]: 'hooks: { PreToolUse: [echo once] }' })
  const runner = project.loadRunner({ cwd: project.home, trustProject: false })
  expect(runner.runPreToolUse('a', '')).toMatchObject({ messages: ['once'], notices: [] })
})

test.each(['.auracode/hooks.yml', '~/.auracode/hooks.yml'])('%s loads', (file) => {
  expect(getMessages(createProject({ [file]: 'hooks: { PreToolUse: [echo yml] }' }).loadRunner())).toEqual(['yml'])
})

test.each([
  ['claude', true],
  ['plugins', ['plugin']],
  ['policyFiles', ['policy.json']],
  ['trustProject', true],
])('the constructor and fromFile() reject the option %s', (key, value) => {
  const project = createProject({ [JSON_CONFIG]: {} })
  const expectedMessage = `option \`${key}\` applies only to \`HookRunner.load\``
  expect(() => project.createRunner({}, { [key]: value })).toThrow(expectedMessage)
  expect(() => project.createRunnerFromFile(JSON_CONFIG, { [key]: value })).toThrow(expectedMessage)
})
