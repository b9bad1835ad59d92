import { expect, test } from 'vitest'
import { createClaudeRunner } from '../support/claude.mjs'

test.each([
  ['SessionStart', 'resume|clear', { source: 'clear' }, { source: 'startup' }],
  ['PreCompact', 'manual', { trigger: 'manual' }, { trigger: 'auto' }],
  ['Notification', 'idle_prompt', { notificationType: 'idle_prompt' }, { notificationType: 'other' }],
  ['FileChanged', '.env|.envrc', { filePath: '/a/.env' }, { filePath: '/a.env/b' }],
  ['PreToolUse', 'Edit, Write', { toolName: 'write_file' }, { toolName: 'NotebookEdit' }],
  ['PreToolUse', 'run_command|mcp__.*', { toolName: 'run_command' }, { toolName: 'bash' }],
  ['PreToolUse', '^(?!Bash$)', { toolName: 'read_file' }, { toolName: 'bash' }],
  ['PreToolUse', 'mcp__.*__delete', { toolName: 'mcp__db__delete_row' }, { toolName: 'mcp__db__read' }],
])('%s applies the matcher %s', (event, matcher, matchingPayload, otherPayload) => {
  const runner = createClaudeRunner(event, ['true'], matcher)
  expect(runner.run(event, matchingPayload).hooks).toHaveLength(1)
  expect(runner.run(event, otherPayload).hooks).toHaveLength(0)
})

test.each([
  ['Bash(git push:*)', 'run_command', { command: 'cd a && X=1 git push -f' }, { command: 'git pull' }],
  ['Bash(git push *)', 'Bash', { command: 'git $VERB' }, { command: 'echo git push' }],
  ['Edit(*.ts)', 'edit_file', { path: 'src/a.ts' }, { path: 'a.js' }],
  ['Edit(src/*.ts)', 'Edit', { file_path: 'lib/../src/a.ts' }, { file_path: 'src/deep/a.ts' }],
  ['Read(//etc/**)', 'Read', { file_path: '/etc/ssh/config' }, { file_path: 'etc/a' }],
  ['Read(~/.ssh)', 'Read', { file_path: '../home/.ssh/id' }, { file_path: '.ssh/id' }],
])('`if` applies the rule %s', (rule, toolName, matchingInput, otherInput) => {
  const runner = createClaudeRunner('PreToolUse', [{ command: 'exit 2', if: rule }])
  expect(runner.runPreToolUse(toolName, matchingInput).hooks).toHaveLength(1)
  expect(runner.runPreToolUse(toolName, otherInput).hooks).toHaveLength(0)
  expect(runner.runPreToolUse('Grep', matchingInput).hooks).toHaveLength(0)
  // The hook runs if the input lacks the field that the rule tests.
  expect(runner.runPreToolUse(toolName, {}).hooks).toHaveLength(1)
})
