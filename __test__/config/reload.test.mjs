import fs from 'node:fs'
import { expect, test } from 'vitest'
import { JSON_CONFIG, TOML_CONFIG, YAML_CONFIG, buildNamedConfig } from '../support/configs.mjs'
import { getDecision, getMessages } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'

test('creating, editing, replacing or deleting a config file takes effect on the next call', () => {
  const project = createProject()
  const runner = project.loadRunner()
  const buildEchoConfig = (message) => ({ postToolUse: [`echo ${message}`] })
  const getPostToolMessages = () => runner.runPostToolUse('a', '', '').messages
  expect(getPostToolMessages()).toEqual([])

  for (const message of ['a', 'b', 'c']) {
    project.writeFile(YAML_CONFIG, buildEchoConfig(message))
    expect(getPostToolMessages()).toEqual([message])
  }

  project.writeFile('new', buildEchoConfig('d'))
  fs.renameSync(project.resolvePath('new'), project.resolvePath(YAML_CONFIG))
  expect(getPostToolMessages()).toEqual(['d'])

  fs.rmSync(project.resolvePath('.auracode'), { recursive: true })
  expect(getPostToolMessages()).toEqual([])
})

test.each([
  [YAML_CONFIG, 'hooks:\n  PreToolUse:\n    - command: exit 2\n'],
  [TOML_CONFIG, '[[hooks]]\nname = "a"\ntrigger = "pre_tool"\ncommand = "exit 2"\n'],
  [JSON_CONFIG, '{ "preToolUse": ["exit 2"] }'],
])('a partially written %s keeps its guard', (file, text) => {
  const project = createProject({ [file]: text })
  const runner = project.loadRunner()
  for (let length = 0; length <= text.length; length++) {
    const truncatedText = text.slice(0, length)
    project.writeFile(file, truncatedText)
    expect(getDecision(runner), truncatedText).toBe('deny')
    // Load the complete file again before the next truncation.
    project.writeFile(file, text)
    getDecision(runner)
  }
})

test('a deleted guard is removed after the debounce interval, or immediately on reload()', async () => {
  const project = createProject({ [JSON_CONFIG]: { preToolUse: ['exit 2'] } })
  const debouncedRunner = project.loadRunner()
  const reloadedRunner = project.loadRunner()
  const startTime = Date.now()
  project.writeFile(JSON_CONFIG, {})
  reloadedRunner.reload()
  expect(getDecision(reloadedRunner)).toBe('none')

  await waitUntil(() => getDecision(debouncedRunner) === 'none')
  expect(Date.now() - startTime).toBeGreaterThan(180)
})

test('an invalid edit keeps the last valid version, with one notice', () => {
  const project = createProject({ [JSON_CONFIG]: buildNamedConfig({ a: 'echo valid' }) })
  const runner = project.createRunnerFromFile(JSON_CONFIG)
  project.writeFile(JSON_CONFIG, '{ "hooks": ')
  expect(runner.runPreToolUse('a', '')).toMatchObject({
    allow: true,
    messages: ['valid'],
    notices: [expect.stringContaining('last valid version')],
  })
  expect(runner.runPreToolUse('a', '').notices).toEqual([])

  project.writeFile(JSON_CONFIG, buildNamedConfig({ a: 'echo fixed' }))
  expect(getMessages(runner)).toEqual(['fixed'])
  expect(runner.diagnostics()).toEqual([])
})

test('a call in progress keeps the hooks that it started with', async () => {
  const project = createProject({
    [JSON_CONFIG]: buildNamedConfig({ a: 'while [ ! -e resume ]; do sleep 0.01; done', b: 'echo old' }),
  })
  const runner = project.loadRunner()
  const pendingCall = runner.runPreToolUseAsync('a', '')
  project.writeFile(JSON_CONFIG, buildNamedConfig({ b: 'echo new' }))
  runner.reload()
  project.writeFile('resume', '')
  expect((await pendingCall).messages).toEqual(['old'])
  expect(getMessages(runner)).toEqual(['new'])
})
