// Claude Code's settings files and plugins.
import { expect, test } from 'vitest'
import { buildClaudeConfig, buildHandler } from '../support/claude.mjs'
import { createProject } from '../support/project.mjs'

test('hook lists are concatenated and deduplicated, `env` applies, and other settings are ignored', () => {
  const project = createProject({
    '~/.claude/settings.json': {
      ...buildClaudeConfig('PreToolUse', ['echo user', 'echo both']),
      env: { A: 'user', B: 'user' },
      model: 'x',
      theme: { a: [] },
    },
    '.claude/settings.json': buildClaudeConfig(
      'PreToolUse',
      ['echo both', 'echo $A $B $CLAUDECODE "$CLAUDE_PROJECT_DIR" [$OTEL_X]'],
      'Bash',
    ),
    '.claude/settings.local.json': {
      env: { A: 'local' },
      hooks: { SomeFutureThing: [{ hooks: [buildHandler('true')] }] },
    },
  })
  const runner = project.loadRunner({ claude: true, env: { OTEL_X: 'x' } })
  const { messages } = runner.runPreToolUse('Bash', {}, { cwd: project.home })
  expect(messages).toEqual(['user', 'both', `local user 1 ${project.cwd} []`])
  expect(runner.diagnostics()).toMatchObject([{ severity: 'warning', message: 'unknown event `SomeFutureThing`' }])
  expect(project.loadRunner().runPreToolUse('Bash', {}).hooks).toEqual([])
})

test('a handler outside a matcher group is loaded, and a setting named like an event is not', () => {
  const project = createProject({
    '.claude/settings.json': { hooks: { PreToolUse: [{ matcher: 'Bash', command: 'exit 2' }] }, notification: 'off' },
  })
  const runner = project.loadRunner({ claude: true })
  expect(runner.runPreToolUse('bash', {}).decision).toBe('deny')
  expect(runner.run('Notification').hooks).toEqual([])
})

test("the project's `disableAllHooks` overrides the user's", () => {
  const project = createProject({
    '~/.claude/settings.json': { ...buildClaudeConfig('PreToolUse', ['exit 2']), disableAllHooks: true },
  })
  const runner = project.loadRunner({ claude: true })
  expect(runner.runPreToolUse('Bash', {}).allow).toBe(true)
  expect(runner.list()[0].state).toBe('disabled')

  project.writeFile('.claude/settings.json', { disableAllHooks: false })
  expect(runner.runPreToolUse('Bash', {}).allow).toBe(false)
})

test('CLAUDE_PLUGIN_ROOT may contain a space, whether or not the command quotes it', () => {
  const commands = [
    '"${CLAUDE_PLUGIN_ROOT}/a.sh" 1',
    '${CLAUDE_PLUGIN_ROOT}/a.sh 2',
    'sh $CLAUDE_PLUGIN_ROOT/a.sh 3 2>/dev/null',
  ]
  const project = createProject({
    'my plugin/a.sh': '#!/bin/sh\ntest -d "$CLAUDE_PLUGIN_DATA" && echo "$1"',
    'my plugin/hooks/hooks.json': buildClaudeConfig('PreToolUse', commands),
    'my plugin/.claude-plugin/plugin.json': { name: 'sample', hooks: ['./hooks/hooks.json', './more.json'] },
    'my plugin/more.json': buildClaudeConfig('PreToolUse', [
      { command: 'sh', args: ['${CLAUDE_PLUGIN_ROOT}/a.sh', '4'] },
    ]),
    'inline/.claude-plugin/plugin.json': { name: 'inline', ...buildClaudeConfig('PreToolUse', ['echo 5']) },
  })
  const runner = project.loadRunner({ plugins: ['my plugin', 'inline'] })
  expect(runner.runPreToolUse('Bash', {}).messages).toEqual(['1', '2', '3', '4', '5'])
  expect(runner.diagnostics()).toEqual([])
})

test('a missing plugin directory returns decision "ask"', () => {
  const runner = createProject().loadRunner({ plugins: ['absent'] })
  expect(runner.runPreToolUse('Bash', {}).decision).toBe('ask')
})
