// Translation between the host's tools and Claude Code's tool names and fields.
import path from 'node:path'
import { expect, test } from 'vitest'
import { buildClaudeConfig, buildNodeHandler, createClaudeRunner } from '../support/claude.mjs'
import { API_KEY, getStatuses } from '../support/hooks.mjs'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'
import { createProject } from '../support/project.mjs'

const tools = { exec: { as: 'Bash', fields: { cmd: 'command' } } }

test('fields are mapped in both directions, and a mapped field overrides an existing field of that name', () => {
  const handler = buildNodeHandler(
    "{ hookSpecificOutput: { updatedInput: { ...payload.tool_input, command: payload.tool_name + ' ' + payload.tool_input.command } } }",
  )
  const runner = createClaudeRunner('PreToolUse', [handler], 'Bash', { tools })
  expect(runner.runPreToolUse('exec', { cmd: 'rm', command: 'ignored', n: 1 }).input).toEqual({ cmd: 'Bash rm', n: 1 })
  expect(runner.runPreToolUse('shell', 'ls').input).toBe('Bash ls')
})

test('the hook receives an absolute path, and the rewritten input keeps the original path', () => {
  const project = createProject()
  const handler = buildNodeHandler(
    '{ hookSpecificOutput: { updatedInput: { ...payload.tool_input, content: payload.tool_input.file_path } } }',
  )
  const runner = project.createRunner(buildClaudeConfig('PreToolUse', [handler], 'Write'))
  expect(runner.runPreToolUse('write_file', { path: './a.txt', content: '' }).input).toEqual({
    path: './a.txt',
    content: project.resolvePath('a.txt'),
  })
})

test("text output of a shell tool is mapped to Bash's response object and back", () => {
  // The payload is encoded, since the runner removes a replaced output from notices.
  const handler = buildNodeHandler(
    "{ systemMessage: btoa(JSON.stringify(payload)), hookSpecificOutput: { updatedToolOutput: { ...payload.tool_response, stdout: 'clean' } } }",
  )
  const result = createClaudeRunner('PostToolUse', [handler]).runPostToolUse('bash', { command: 'env' }, API_KEY)
  expect(JSON.parse(atob(result.notices[0])).tool_response).toEqual({
    stdout: API_KEY,
    stderr: '',
    interrupted: false,
    isImage: false,
  })
  expect(result.output).toBe('clean')
})

test.each([
  ['run_command', 'command'],
  ['exec', 'cmd'],
])('guards published on npm work with the tool %s', (toolName, commandField) => {
  const getQuotedBinPath = (name) => JSON.stringify(path.join(REPOSITORY_DIRECTORY, 'node_modules/.bin', name))
  const guards = [`${getQuotedBinPath('cc-safety-net')} hook --claude-code`, getQuotedBinPath('block-no-verify')]
  const runner = createClaudeRunner('PreToolUse', guards, 'Bash', { tools })
  const runGuards = (command) => getStatuses(runner.runPreToolUse(toolName, { [commandField]: command }))
  expect(runGuards('git status')).toEqual(['ok', 'ok'])
  expect(runGuards('git reset --hard')).toEqual(['denied', 'ok'])
  expect(runGuards('git commit --no-verify -m x')).toEqual(['ok', 'denied'])
  expect(runGuards('git status')).toEqual(['ok', 'ok'])
})
