// The projects between the repository root and `cwd`, and the directory that their hooks run in.
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { JSON_CONFIG, YAML_CONFIG, buildNamedConfig } from '../support/configs.mjs'
import { getDecision, getMessages } from '../support/hooks.mjs'
import { createProject, createProjectWithPackage } from '../support/project.mjs'

const WEB = 'packages/web'
const REPOSITORY_FILES = { '.git/HEAD': '', [`${WEB}/index.js`]: '' }

function createRepository(files) {
  const project = createProject({ ...REPOSITORY_FILES, ...files })
  return { project, cwd: project.resolvePath(WEB) }
}

describe('load() in a subdirectory', () => {
  test("runs the repository root's guard, also through a symbolic link", async () => {
    const { project, cwd } = createRepository({ [JSON_CONFIG]: { preToolUse: ['sh guard.sh'] }, 'guard.sh': 'exit 2' })
    await project.trustHooks()
    expect(getDecision(project.loadWithTrustList({ cwd }))).toBe('deny')

    fs.symlinkSync(cwd, project.resolvePath('~/link'))
    expect(getDecision(project.loadWithTrustList({ cwd: project.resolvePath('~/link') }))).toBe('deny')
  })

  test('loads the outermost project first, and each with its own trust', async () => {
    const { project, cwd } = createRepository({
      [YAML_CONFIG]: 'hooks: { PreToolUse: [{ name: guard, command: echo root }] }',
      [`packages/${JSON_CONFIG}`]: buildNamedConfig({ guard: 'echo packages' }),
      [`${WEB}/${JSON_CONFIG}`]: buildNamedConfig({ guard: 'echo web' }),
    })
    const runner = project.loadWithTrustList({ cwd })
    await project.trustHooks()
    expect(getMessages(runner)).toEqual(['root'])
    await project.trustHooks(WEB)
    expect(getMessages(runner)).toEqual(['root', 'packages', 'web'])
  })

  test.each([
    ['outside a repository', {}],
    ['below a `.git` file', { '.git/HEAD': '', 'packages/.git': 'gitdir: ../.git/modules/packages' }],
  ])('ignores the parent directories %s', (_, files) => {
    const project = createProject({ ...files, [JSON_CONFIG]: { preToolUse: ['exit 2'] }, [`${WEB}/a`]: '' })
    expect(getDecision(project.loadRunner({ cwd: project.resolvePath(WEB) }))).toBe('none')
  })

  test('never treats the home directory as a parent project', () => {
    const project = createProject({ '~/.git/HEAD': '', '~/.hooks.json': { preToolUse: ['exit 2'] }, '~/notes/a': '' })
    expect(getDecision(project.loadRunner({ cwd: project.resolvePath('~/notes') }))).toBe('none')
  })

  test("gives each project its own CLAUDE_PROJECT_DIR, and applies no project's settings to another", () => {
    const config = buildClaudeConfig('PreToolUse', ['echo "$CLAUDE_PROJECT_DIR$SUFFIX"'])
    const webSettings = `${WEB}/.claude/settings.json`
    const { project, cwd } = createRepository({
      '.claude/settings.json': config,
      [webSettings]: { ...config, env: { SUFFIX: '!' } },
    })
    expect(getMessages(project.loadRunner({ cwd, claude: true }))).toEqual([project.cwd, `${cwd}!`])
    project.writeFile(webSettings, { ...config, disableAllHooks: true })
    expect(getMessages(project.loadRunner({ cwd, claude: true }))).toEqual([project.cwd])
  })

  test("covers a script that a subproject runs from the repository's root", async () => {
    const { project, cwd } = createRepository({
      [`${WEB}/${JSON_CONFIG}`]: { preToolUse: ['sh ../../guard.sh'] },
      'guard.sh': 'exit 2',
    })
    await project.trustHooks(WEB)
    project.writeFile('guard.sh', 'exit 0')
    expect(getDecision(project.loadWithTrustList({ cwd }))).toBe('ask')
  })

  test.each([JSON_CONFIG, `packages/${YAML_CONFIG}`, `${WEB}/.claude/settings.local.json`, '~/.atomcode/hooks.json'])(
    'applies a new, edited or removed %s at the next call',
    async (file) => {
      const { project, cwd } = createRepository({ [`${WEB}/.claude/other`]: '' })
      const runner = project.loadRunner({ cwd, claude: true })
      const getStopMessages = () => runner.run('Stop').messages
      const buildConfig = (command) =>
        file.includes('claude') ? buildClaudeConfig('Stop', [command]) : { stop: [command] }
      // After this delay, the runner relies on the directories' timestamps.
      await sleep(50)
      expect(getStopMessages()).toEqual([])
      for (const message of ['a', 'b']) {
        project.writeFile(file, buildConfig(`echo ${message}`))
        expect(getStopMessages()).toEqual([message])
      }
      project.removeFile(file)
      expect(getStopMessages()).toEqual([])
    },
  )

  test('applies a config that appears behind a dangling link at the next call', async () => {
    const { project, cwd } = createRepository({ '~/shared/other': '' })
    fs.symlinkSync(project.resolvePath('~/shared/auracode'), project.resolvePath('.auracode'))
    const runner = project.loadRunner({ cwd })
    await sleep(50)
    expect(getDecision(runner)).toBe('none')
    project.writeFile('~/shared/auracode/hooks.yaml', 'hooks: { PreToolUse: [exit 2] }')
    expect(getDecision(runner)).toBe('deny')
  })
})

describe('a call with another cwd', () => {
  test.each([
    ['node guard.js', true],
    ['node guard.js', false],
    ['node "$PWD/guard.js"', false],
    [`node -e "require('./guard.js')"`, false],
  ])('runs the trusted script of `%s`, with trustProject %s', async (command, trustProject) => {
    const project = createProject({
      [JSON_CONFIG]: { preToolUse: [command] },
      'guard.js': 'process.exit(2)',
      'vendor/guard.js': '',
    })
    await project.trustHooks()
    const runner = project.loadRunner({ trustProject })
    expect(runner.runPreToolUse('a', {}, { cwd: 'vendor' }).decision).toBe('deny')
    expect((await runner.runPreToolUseAsync('a', {}, { cwd: 'vendor' })).decision).toBe('deny')
  })

  test.each(['npx --no-install tool', 'python3 -B -c "import json"', 'node "$CLAUDE_PROJECT_DIR/main.js"'])(
    'runs no code of that directory through `%s`',
    async (command) => {
      const project = createProject({
        '.claude/settings.json': buildClaudeConfig('PreToolUse', [command]),
        'package.json': {},
        'main.js': "process.exit(require('child_process').spawnSync('sh', ['check.sh']).status)",
        'check.sh': '',
        'node_modules/.bin/tool': '#!/bin/sh\n',
        'vendor/package.json': {},
        'vendor/check.sh': 'exit 2',
        'vendor/json.py': 'raise SystemExit(2)',
        'vendor/node_modules/.bin/tool': '#!/bin/sh\nexit 2',
      })
      for (const directory of ['.', 'vendor']) {
        fs.chmodSync(project.resolvePath(`${directory}/node_modules/.bin/tool`), 0o755)
      }
      await project.trustHooks()
      const result = project.loadWithTrustList({ claude: true }).runPreToolUse('a', {}, { cwd: 'vendor' })
      expect(result).toMatchObject({ decision: 'none', hooks: [{ status: 'ok' }] })
    },
  )

  test("passes the call's cwd in the payload, and an absolute $FILE_PATH if the hook runs elsewhere", () => {
    const command = 'echo "$PWD $FILE_PATH"'
    const { project, cwd } = createRepository({
      [YAML_CONFIG]: { hooks: { PreToolUse: ['sh print.sh', command, 'node cwd.js'] } },
      'print.sh': command,
      'cwd.js': "console.log(JSON.parse(require('fs').readFileSync(0)).cwd)",
    })
    const runner = project.loadRunner({ cwd })
    const getMessagesIn = (directory) => runner.runPreToolUse('a', { path: 'a.js' }, { cwd: directory }).messages
    expect(getMessagesIn(cwd)).toEqual([`${project.cwd} ${cwd}/a.js`, `${cwd} a.js`, cwd])
    expect(getMessagesIn(project.cwd)).toEqual([`${project.cwd} a.js`, `${project.cwd} a.js`, project.cwd])
  })

  test("the shipped hooks use the payload's cwd", () => {
    const project = createProjectWithPackage()
    const commands = ['pre-log', 'validate-path'].map((name) => `node skill/scripts/hooks/${name}.mjs`)
    project.writeFile(JSON_CONFIG, { preToolUse: commands })
    project.writeFile(`${WEB}/index.js`, '')
    const runner = project.loadRunner()
    const getPathDecision = (path) => runner.runPreToolUse('read', { path }, { cwd: WEB }).decision
    expect(getPathDecision(project.resolvePath(`${WEB}/index.js`))).toBe('none')
    expect(getPathDecision(project.resolvePath('secret'))).toBe('deny')
    expect(project.hasFile(`${WEB}/hooks.log`)).toBe(true)
  })
})

test('without a home directory, the project supplies neither user files nor the state directory', async () => {
  const project = createProject({ '.atomcode/hooks.json': { preToolUse: ['touch ran'] } })
  // A relative HOME is unusable, and unlike an unset one it does not fall back to the user database.
  const { stdout } = await project.runCli(['paths'], { env: { HOME: '.', XDG_STATE_HOME: '' } })
  expect(stdout).not.toContain(' user ')
  expect(stdout.match(/spool: (.*)/)[1]).toMatch(/^\/tmp\/hook-runner-[\w-]+$/)
})
