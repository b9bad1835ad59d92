// The notices about guards that exist but do not run.
import { expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { JSON_CONFIG, buildNamedConfig } from '../support/configs.mjs'
import { createProject } from '../support/project.mjs'

const USER_GUARD = { '~/.atomcode/hooks.json': buildNamedConfig({ guard: 'exit 2' }) }
const CLAUDE_GUARD = buildClaudeConfig('PreToolUse', ['exit 2'])

function getNotices(runner, sessionId) {
  return runner.runPreToolUse('a', {}, { sessionId }).notices
}

test.each([
  ["overrides the user's guard guard", { ...USER_GUARD, [JSON_CONFIG]: buildNamedConfig({ guard: 'true' }) }, {}],
  ["disables the user's guard guard", { ...USER_GUARD, [JSON_CONFIG]: { hooks: { guard: { disabled: true } } } }, {}],
  [
    "disables the user's guard exit 2",
    { '~/.claude/settings.json': CLAUDE_GUARD, '.claude/settings.json': { disableAllHooks: true } },
    { claude: true },
  ],
  ['load them with `claude: true`', { '.claude/settings.json': CLAUDE_GUARD }, {}],
  ['load them with `claude: true`', { '~/.claude/settings.json': CLAUDE_GUARD }, {}],
  ['Skipped untrusted hooks', { [JSON_CONFIG]: { stop: ['true'] } }, { trustProject: false }],
])('each session gets one notice that contains "%s"', (expectedText, files, options) => {
  const runner = createProject(files).loadRunner(options)
  for (const sessionId of ['first', 'second', undefined]) {
    expect(getNotices(runner, sessionId)).toEqual([expect.stringContaining(expectedText)])
    runner.reload()
    expect(getNotices(runner, sessionId)).toEqual([])
  }
})

test.each([
  ['a skipped file without guards', { '.claude/settings.json': buildClaudeConfig('Stop', ['true']) }, {}],
  ['a skipped file under `claude: false`', { '.claude/settings.json': CLAUDE_GUARD }, { claude: false }],
  ['an overridden logger', { '~/.atomcode/hooks.json': { stop: ['true'] }, [JSON_CONFIG]: { stop: ['true'] } }, {}],
])('%s causes no notice', (_, files, options) => {
  expect(getNotices(createProject(files).loadRunner(options))).toEqual([])
})
