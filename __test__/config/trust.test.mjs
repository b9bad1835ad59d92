import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { createTrustedProject } from '../support/cli.mjs'
import { JSON_CONFIG, buildNamedConfig, listConfiguredHooks } from '../support/configs.mjs'
import { getDecision, getMessages } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

test('an untrusted hook does not run, overrides no user hook, and adds a notice', async () => {
  const project = createProject({
    '~/.atomcode/hooks.json': buildNamedConfig({ guard: 'echo user' }),
    [JSON_CONFIG]: buildNamedConfig({ guard: 'echo project' }),
  })
  const runner = project.loadWithTrustList()
  expect(runner.runPreToolUse('a', '')).toMatchObject({
    allow: true,
    messages: ['user'],
    notices: [expect.stringContaining('hook-runner trust')],
  })
  expect(listConfiguredHooks(runner).map(({ state }) => state)).toEqual(['active', 'untrusted'])

  await project.runCli(['trust', '--yes'])
  expect(getMessages(runner)).toEqual(['project'])
  await project.runCli(['untrust'])
  expect(getMessages(runner)).toEqual(['user'])
})

test.each([
  ['command', JSON_CONFIG, buildNamedConfig({ guard: 'touch ran' })],
  ['script', 'guard.sh', 'touch ran'],
  ['`disabled` flag', JSON_CONFIG, { hooks: { guard: { disabled: true } } }],
])('a change to the %s of a trusted guard returns "ask" until it is trusted again', async (_, file, content) => {
  const project = await createTrustedProject({
    [JSON_CONFIG]: buildNamedConfig({ guard: 'sh guard.sh' }),
    'guard.sh': 'exit 0',
  })
  const runner = project.loadWithTrustList()
  expect(getDecision(runner)).toBe('none')

  project.writeFile(file, content)
  expect(getDecision(runner)).toBe('ask')
  expect(getDecision(project.loadWithTrustList())).toBe('ask')
  expect(project.hasFile('ran')).toBe(false)

  await project.runCli(['trust', '--yes'])
  runner.reload()
  expect(getDecision(runner)).toBe('none')
})

test('a fail-closed filter withholds the output if its script has changed or its entry is invalid', async () => {
  const filter = { command: 'sh filter.sh', onFailure: 'deny' }
  const changedProject = await createTrustedProject({ [JSON_CONFIG]: { postToolUse: [filter] }, 'filter.sh': 'true' })
  changedProject.writeFile('filter.sh', 'true # edited')
  const invalidProject = createProject({ [JSON_CONFIG]: { postToolUse: [{ ...filter, priority: 'high' }] } })
  for (const runner of [changedProject.loadWithTrustList(), invalidProject.loadRunner()]) {
    expect(runner.runPostToolUse('a', '', 'secret').output).toContain('withheld')
  }
})

test('reformatting keeps trust; a new hook or a copy of the project directory is untrusted', async () => {
  const project = await createTrustedProject({ [JSON_CONFIG]: buildNamedConfig({ a: 'echo a' }) })
  project.writeFile(
    JSON_CONFIG,
    '// comment\n{"hooks":{"a":{"command":"echo a","event":"pre_tool_use"},"b":{"command":"echo b","event":"pre_tool_use"}}}',
  )
  expect(project.loadWithTrustList().runPreToolUse('a', '')).toMatchObject({ allow: true, messages: ['a'] })

  const copyDirectory = `${project.cwd}-copy`
  fs.cpSync(project.cwd, copyDirectory, { recursive: true })
  expect(getMessages(project.loadWithTrustList({ cwd: copyDirectory }))).toEqual([])
})

test('the trust list is versioned and has mode 600, and a corrupt list returns decision "ask"', async () => {
  const project = await createTrustedProject({ [JSON_CONFIG]: buildNamedConfig({ a: 'exit 2' }) })
  const trustDirectory = path.join(project.stateDir, 'trust')
  const trustFile = path.join(trustDirectory, fs.readdirSync(trustDirectory)[0])
  expect(JSON.parse(fs.readFileSync(trustFile)).version).toBe(1)
  expect(fs.statSync(trustFile).mode & 0o777).toBe(0o600)

  fs.writeFileSync(trustFile, '{')
  expect(getDecision(project.loadWithTrustList())).toBe('ask')
})

test("a project's untrusted Claude Code settings do not affect the user's hooks", async () => {
  const project = createProject({
    '~/.claude/settings.json': {
      hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'echo "[$INJECTED]"' }] }] },
    },
    '.claude/settings.json': { env: { INJECTED: 'x' }, disableAllHooks: true },
  })
  const runner = project.loadWithTrustList({ claude: true })
  expect(getMessages(runner)).toEqual(['[]'])
  await project.runCli(['trust', '--yes'])
  expect(getMessages(runner)).toEqual([])
})
