// Which code the hash of a trusted hook covers.
import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { createTrustedProject } from '../support/cli.mjs'
import { JSON_CONFIG } from '../support/configs.mjs'
import { API_KEY, getDecision } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const USER_CONFIG = '~/.atomcode/hooks.json'
const MARKER_CODE = {
  sh: 'touch "$HOME/ran"',
  js: "require('fs').writeFileSync(`${process.env.HOME}/ran`, '')",
  pl: 'open(my $file, ">", "$ENV{HOME}/ran");',
  py: 'import os; open(os.environ["HOME"] + "/ran", "w")',
}
const MASK_SCRIPT = `echo "$HOOK_TOOL_OUTPUT" | sed 's/sk-.*/[REDACTED]/'`

test.each([
  ['bash -euo pipefail g.sh', 'g.sh'],
  ['env A=1 node g.js', 'g.js'],
  ['timeout 5 sh g.sh', 'g.sh'],
  ['cd h && node g.js', 'h/g.js'],
  ['. ./g.sh', 'g.sh'],
  ['sh -c "node g.js"', 'g.js'],
  ['perl g.pl', 'g.pl'],
  ['find . -maxdepth 0 -exec sh g.sh {} ";"', 'g.sh'],
  ['node main.js', 'g.sh', { 'main.js': "require('child_process').execSync('sh ./g.sh')" }],
  ['node main.js', 'lib/rules.js', { 'main.js': "require('./lib/rules')" }],
  ['python3 -B main.py', 'rules.py', { 'main.py': 'import rules' }],
  ['sh main.sh', 'lib/rules.sh', { 'main.sh': '. "$(dirname "$0")/lib/rules.sh"' }],
  ['npm run --silent guard', 'g.js', { 'package.json': { scripts: { guard: 'node g.js' } } }],
])('after trust, `%s` returns "ask" once %s is edited', async (command, script, otherFiles = {}) => {
  const project = await createTrustedProject({ [JSON_CONFIG]: { preToolUse: [command] }, [script]: '', ...otherFiles })
  const runner = project.loadWithTrustList()
  expect(runner.list()[0].state).toBe('active')

  project.writeFile(script, MARKER_CODE[script.split('.').at(-1)])
  expect(getDecision(runner)).toBe('ask')
  expect(getDecision(project.loadWithTrustList())).toBe('ask')
  expect(project.hasFile('~/ran')).toBe(false)
})

test('the hash covers the script behind `npm run`, and no other part of package.json', async () => {
  const project = await createTrustedProject({
    [JSON_CONFIG]: { preToolUse: ['npm run --silent guard'] },
    'package.json': { scripts: { guard: 'true' } },
  })
  const runner = project.loadWithTrustList()
  project.writeFile('package.json', { version: '2.0.0', scripts: { guard: 'true', build: 'tsc' } })
  expect(runner.list()[0].state).toBe('active')

  project.writeFile('package.json', { scripts: { guard: 'true', preguard: MARKER_CODE.sh } })
  expect(getDecision(runner)).toBe('ask')
  expect(project.hasFile('~/ran')).toBe(false)
})

test("the hash covers a script whose path is in the file's `env`", async () => {
  const settings = { ...buildClaudeConfig('PreToolUse', ['sh "$HOOKS/g.sh"']), env: { HOOKS: 'hooks' } }
  const project = await createTrustedProject({ '.claude/settings.json': settings, 'hooks/g.sh': '' })
  project.writeFile('hooks/g.sh', MARKER_CODE.sh)
  expect(getDecision(project.loadWithTrustList({ claude: true }))).toBe('ask')
})

test.each([
  ['python3 main.py', { PYTHONPATH: 'lib' }, 'lib/rules.py'],
  ['node -e 0', { NODE_OPTIONS: '-r ./g.js' }, 'g.js'],
  ['g.sh', { PATH: './bin:/usr/bin:/bin' }, 'bin/g.sh'],
  ['bash -c true', { BASH_ENV: './g.sh' }, 'g.sh'],
])('the hash of `%s` covers the code that %j loads', async (command, env, script) => {
  for (const files of [
    { [JSON_CONFIG]: { preToolUse: [{ command, env }] } },
    { '.claude/settings.json': { env }, '.claude/settings.local.json': buildClaudeConfig('PreToolUse', [command]) },
  ]) {
    const project = await createTrustedProject({ ...files, 'main.py': 'import rules', [script]: '' })
    const runner = project.loadWithTrustList({ claude: true })
    expect(runner.list()[0].state).toBe('active')
    project.writeFile(script, MARKER_CODE[script.split('.').at(-1)])
    expect(getDecision(runner)).toBe('ask')
  }
})

test('the hash covers the makefile rules that the goal needs, and no others', async () => {
  const makefile = 'lint:\n\t@true\n'
  const project = await createTrustedProject({ [JSON_CONFIG]: { preToolUse: ['make lint'] }, Makefile: makefile })
  const runner = project.loadWithTrustList()
  project.writeFile('Makefile', `${makefile}build:\n\t@true\n`)
  expect(runner.list()[0].state).toBe('active')
  project.writeFile('Makefile', `${makefile}\t@false\n`)
  expect(getDecision(runner)).toBe('ask')
})

test('a new file that shadows an import needs trust', async () => {
  const project = await createTrustedProject({ [JSON_CONFIG]: { preToolUse: ['python3 g.py'] }, 'g.py': 'import json' })
  const runner = project.loadWithTrustList()
  project.writeFile('json.py', MARKER_CODE.py)
  expect(getDecision(runner)).toBe('ask')
})

test.each([
  ['echo call >> hooks.log', 'hooks.log'],
  ['. ./.env; true', '.env'],
  ['./node_modules/.bin/format src/a.js', 'node_modules/.bin/format'],
  ['./node_modules/.bin/format src/a.js', 'src/a.js'],
  ['.venv/bin/lint', '.venv/bin/lint'],
  ['sh format.sh src/a.js', 'src/a.js'],
])('`%s` stays trusted when %s changes', async (command, file) => {
  const emptyScript = '#!/bin/sh\n'
  const project = await createTrustedProject({
    [JSON_CONFIG]: { preToolUse: [command] },
    'node_modules/.bin/format': emptyScript,
    'format.sh': emptyScript,
    [file]: emptyScript,
  })
  const runner = project.loadWithTrustList()
  project.writeFile(file, `${emptyScript}# changed\n`)
  expect(runner.runPreToolUse('bash', '{}')).toMatchObject({ decision: 'none', notices: [], hooks: [{ status: 'ok' }] })
})

test('a changed linter is skipped with a notice, and a changed filter withholds the output', async () => {
  const project = await createTrustedProject({
    [JSON_CONFIG]: {
      postToolUse: [
        { matcher: 'write', command: 'bash -e lint.sh' },
        { matcher: 'read', command: 'bash -e mask.sh' },
      ],
      stop: ['bash -e lint.sh'],
    },
    'lint.sh': '',
    'mask.sh': MASK_SCRIPT,
  })
  project.writeFile('lint.sh', MARKER_CODE.sh)
  project.writeFile('mask.sh', MARKER_CODE.sh)
  const runner = project.loadWithTrustList()
  const result = runner.runPostToolUse('write', {}, 'text')
  expect(result.output).toBe('text')
  expect(result.notices).toContainEqual(expect.stringContaining('hook-runner trust'))
  expect(runner.run('Stop').allow).toBe(true)
  expect(getDecision(runner)).toBe('none')
  expect(runner.runPostToolUse('read', {}, API_KEY).output).toContain('withheld')
  expect(project.hasFile('~/ran')).toBe(false)
})

describe("a user's hook that runs a script of the project", () => {
  const SCRIPT = `${MARKER_CODE.sh}; exit 2`

  test.each([
    [USER_CONFIG, { preToolUse: ['sh ./hooks/check.sh'] }],
    [USER_CONFIG, { preToolUse: ['cd hooks && bash -e check.sh'] }],
    [USER_CONFIG, { preToolUse: ['sh "$PWD/hooks/check.sh"'] }],
    [USER_CONFIG, { preToolUse: ['cd "$(pwd | sed "")" && sh hooks/check.sh'] }],
    [USER_CONFIG, { preToolUse: ['node ~/run.js'] }],
    ['~/.claude/settings.json', buildClaudeConfig('PreToolUse', ['sh "$CLAUDE_PROJECT_DIR/hooks/check.sh"'])],
  ])('in %s returns "ask" until the script is trusted: %j', async (file, config) => {
    const project = createProject({
      [file]: config,
      'hooks/check.sh': SCRIPT,
      '~/run.js': "process.exit(require('child_process').spawnSync('sh', ['hooks/check.sh']).status)",
    })
    const runner = project.loadWithTrustList({ claude: true })
    expect(getDecision(runner)).toBe('ask')
    expect(project.hasFile('~/ran')).toBe(false)

    await project.trustHooks()
    expect(getDecision(runner)).toBe('deny')
    project.writeFile('hooks/check.sh', 'exit 0')
    expect(getDecision(runner)).toBe('ask')
  })

  test.each([
    ['edited', (project) => project.writeFile('mask.sh', 'true')],
    ['deleted', (project) => project.removeFile('mask.sh')],
  ])('withholds the output on a new runner if it was a filter and the script is %s', async (_, changeScript) => {
    const project = await createTrustedProject({
      [USER_CONFIG]: { postToolUse: ['sh mask.sh'] },
      'mask.sh': MASK_SCRIPT,
    })
    const getOutput = () => project.loadWithTrustList().runPostToolUse('a', {}, API_KEY).output
    changeScript(project)
    expect(getOutput()).toContain('withheld')
    await project.trustHooks()
    expect(getOutput()).toBe(API_KEY)
  })

  test.each(['sh check.sh', 'sh "$CLAUDE_PROJECT_DIR/check.sh"', 'sh "$(git rev-parse --show-toplevel)/check.sh"'])(
    '`%s` runs the trusted script of the repository root from a subdirectory',
    async (command) => {
      const config = buildClaudeConfig('PreToolUse', [command])
      const project = createProject({ '~/.claude/settings.json': config, 'check.sh': 'exit 2', 'src/a': '' })
      execFileSync('git', ['init'], { cwd: project.cwd, stdio: 'ignore' })
      const options = { claude: true, cwd: project.resolvePath('src') }
      const runner = project.loadWithTrustList(options)
      expect(getDecision(runner)).toBe('ask')
      expect(getDecision(project.loadRunner(options))).toBe('deny')

      await project.trustHooks()
      expect(getDecision(runner)).toBe('deny')
      project.writeFile('src/check.sh', SCRIPT)
      expect(getDecision(runner)).toBe(command.includes('git') ? 'deny' : 'ask')
      expect(project.hasFile('~/ran')).toBe(false)
    },
  )

  test('is skipped with a notice if it is no guard', () => {
    const project = createProject({ [USER_CONFIG]: { postToolUse: ['sh check.sh'] }, 'check.sh': SCRIPT })
    expect(project.loadWithTrustList().runPostToolUse('a', {}, 'text')).toMatchObject({
      output: 'text',
      notices: [expect.stringContaining('hook-runner trust')],
    })
    expect(project.hasFile('~/ran')).toBe(false)
  })

  test("needs trust once the script appears, and never runs the one in the call's cwd", () => {
    const project = createProject({
      [USER_CONFIG]: { preToolUse: ['if [ -f check.sh ]; then sh check.sh; fi'] },
      'vendor/check.sh': SCRIPT,
    })
    const runner = project.loadWithTrustList()
    const result = runner.runPreToolUse('a', {}, { cwd: project.resolvePath('vendor') })
    expect(result).toMatchObject({ decision: 'none', notices: [] })

    project.writeFile('check.sh', SCRIPT)
    expect(getDecision(runner)).toBe('ask')
    expect(project.hasFile('~/ran')).toBe(false)
  })

  test('needs no trust if the user owns the script, or the host names the hook', () => {
    const config = { preToolUse: ['sh check.sh'] }
    const project = createProject({ [USER_CONFIG]: config, 'check.sh': SCRIPT, '~/check.sh': SCRIPT, 'a.json': config })
    expect(getDecision(project.loadWithTrustList({ cwd: project.home }))).toBe('deny')
    expect(getDecision(project.loadRunner({ trustProject: true }))).toBe('deny')
    expect(getDecision(project.createRunnerFromFile('a.json'))).toBe('deny')
    expect(getDecision(project.createRunner(config))).toBe('deny')

    project.writeFile(USER_CONFIG, { preToolUse: ['sh ~/check.sh'] })
    expect(getDecision(project.loadWithTrustList({ cwd: project.resolvePath('..') }))).toBe('deny')
  })
})
