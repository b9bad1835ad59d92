import { expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { captureCliOutput } from '../support/cli.mjs'
import { createProject } from '../support/project.mjs'

const SCRIPTS = {
  'crlf.sh': '#!/bin/sh\r\ntrue\r\n',
  'plain.sh': 'true',
  'bashy.sh': '#!/bin/sh\n[[ -n $1 ]]',
  'posix.sh': '#!/bin/sh\n# source [[ x ]]\ngrep "[[ a" &\ncat <<END\n[[ a ]]\nEND',
  'ruby.rb': '#!/usr/bin/env absent-ruby\n',
}

function buildSkillEntry(entry) {
  return { preToolUse: [entry] }
}

function buildClaudeEntry(handlerFields, matcher, event = 'PreToolUse') {
  return buildClaudeConfig(event, [{ command: 'true', ...handlerFields }], matcher)
}

async function runCheck(config) {
  const project = createProject({ ...SCRIPTS, '.hooks.json': config })
  const { stdout, code } = await project.runCli(['check', '--json'])
  return { messages: JSON.parse(stdout).map(({ message }) => message), code }
}

test.each([
  [buildSkillEntry('node absent.js'), 'absent.js does not exist', 1],
  [buildClaudeEntry({ command: 'python3 "$CLAUDE_PROJECT_DIR/absent.py"' }), 'absent.py does not exist', 1],
  [buildSkillEntry('absent-program x'), '`absent-program` was not found', 1],
  [buildSkillEntry('./ruby.rb'), '`absent-ruby` was not found', 1],
  [buildSkillEntry('if true; then touch ran'), 'not valid shell text', 1],
  [buildSkillEntry('./crlf.sh'), 'CRLF', 1],
  [buildSkillEntry('./plain.sh'), 'not executable', 1],
  [buildSkillEntry('./bashy.sh'), "bash's `[[`", 0],
  [buildSkillEntry('true &>/dev/null'), "bash's `&>`", 0],
  [buildSkillEntry("echo 'Pre: $HOOK_TOOL_NAME'"), 'single quotes', 0],
  [buildClaudeEntry({ command: 'echo "$TOOL_INPUT"' }), '$TOOL_INPUT is never set', 0],
  [buildClaudeEntry({ timeout: 5000 }), 'looks like milliseconds', 0],
  [buildSkillEntry({ command: 'true', timeoutMs: 5 }), 'looks like seconds', 0],
  [buildClaudeEntry({}, 'Edit.*|'), 'matches everything', 0],
  [buildClaudeEntry({}, 'Bash', 'Stop'), 'always runs', 0],
  [buildSkillEntry({ command: 'true', matcher: 'Bash(git *)' }), 'permission rule', 0],
  [buildSkillEntry('grep -qE "--force|--hard"'), 'as an option', 0],
  [buildClaudeEntry({}, 'Bash(git *)'), 'permission rule', 0],
  [buildSkillEntry({ command: 'true', matcher: 'write.*' }), 'read as a glob', 0],
])('reports the problem in %j', async (config, expectedMessage, expectedCode) => {
  expect(await runCheck(config)).toEqual({ messages: [expect.stringContaining(expectedMessage)], code: expectedCode })
})

test('reports no false positives', async () => {
  const commands = [
    './posix.sh',
    'bash bashy.sh',
    'sh plain.sh',
    `bash -c '[[ $HOOK_TOOL_NAME ]]'`,
    '[ -f absent.sh ] && ./absent.sh',
    'cd elsewhere && node absent.js',
    'absent-program || true',
    'FILE_PATH=$(cat); echo "$FILE_PATH ${TOOL_NAME:-none}"',
    "grep -E '[[:space:]]&>' ",
  ]
  const config = { preToolUse: commands, ...buildClaudeEntry({ timeout: 3600 }, '.*', 'Stop').hooks }
  expect(await runCheck(config)).toEqual({ messages: [], code: 0 })
})

test('prints each diagnostic with its source location', async () => {
  const project = createProject({
    '.auracode/hooks.yaml':
      "hooks:\n  PreToolUse:\n    - command: echo '工具 $TOOL_NAME'\n      filtr: bash\n  PostToolUze: []\n",
  })
  expect(await captureCliOutput(project, ['check'])).toMatchSnapshot()
})
