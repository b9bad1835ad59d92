import { expect, test } from 'vitest'
import { YAML_CONFIG } from '../support/configs.mjs'
import { getStatuses } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

function loadYamlConfig(yaml, files) {
  return createProject({ [YAML_CONFIG]: yaml, ...files }).loadRunner({ sessionId: 's1' })
}

test('`filter` matches the tool name, `matcher` matches the file path, and `priority` sets the order', () => {
  const runner = loadYamlConfig(String.raw`
hooks:
  PostToolUse:
    - command: echo any $TOOL_NAME $SESSION_ID "$TOOL_INPUT"
    - command: "printf '<%s>' $FILE_PATH"
      filter: write_*
      matcher: "\\.py$"
      priority: 10
`)
  const getPostToolMessages = (toolName, input) => runner.runPostToolUse(toolName, input, '').messages
  expect(getPostToolMessages('write_file', { file_path: 'my *.py' })).toEqual([
    '<my *.py>',
    'any write_file s1 {"file_path":"my *.py"}',
  ])
  expect(getPostToolMessages('write_file', { filePath: '$(id).py' })[0]).toBe('<$(id).py>')
  expect(getPostToolMessages('write_file', { path: 'a.js' })).toHaveLength(1)
  expect(getPostToolMessages('write_file', {})).toHaveLength(1)
  expect(getPostToolMessages('read_file', { path: 'a.py' })).toHaveLength(1)
})

test('with `short_circuit` any failure denies; without it only exit code 2 does', () => {
  const runner = loadYamlConfig(
    `hooks:
  PreToolUse:
    - command: exit 1
    - { command: test -f $FILE_PATH, filter: read_file, short_circuit: true }
    - { command: sleep 30, filter: slow, short_circuit: yes, timeout: 0.1 }
    - { command: exit 2, filter: bash }
    - command: true
`,
    { 'a b.txt': '' },
  )
  expect(getStatuses(runner.runPreToolUse('read_file', { path: 'a b.txt' }))).toEqual(['failed', 'ok', 'ok'])

  const deniedCalls = [
    ['read_file', { path: 'absent' }, ['failed', 'denied']],
    ['slow', {}, ['failed', 'failed']],
    ['bash', {}, ['failed', 'denied']],
  ]
  for (const [toolName, input, expectedStatuses] of deniedCalls) {
    const result = runner.runPreToolUse(toolName, input)
    expect(result.decision, toolName).toBe('deny')
    expect(getStatuses(result), toolName).toEqual(expectedStatuses)
  }
})

test('all eight events fire', () => {
  const events = [
    'PreToolUse',
    'PostToolUse',
    'Stop',
    'ToolError',
    'UserMessage',
    'PreCompact',
    'PostCompact',
    'ContextWarning',
  ]
  const sections = events.map((event) => `  ${event}:\n    - command: echo ${event}\n`)
  const runner = loadYamlConfig(`hooks:\n${sections.join('')}`)
  for (const event of events) expect(runner.run(event, { toolName: 'a' }).messages).toEqual([event])
})

test('anchors and merge keys are resolved', () => {
  const runner = loadYamlConfig(
    'hooks:\n  PreToolUse:\n    - &guard { command: exit 2, filter: a }\n    - <<: *guard\n      filter: b\n',
  )
  expect(runner.runPreToolUse('a', '').denied).toBe(true)
  expect(runner.runPreToolUse('b', '').denied).toBe(true)
  expect(runner.runPreToolUse('c', '').denied).toBe(false)
})

test('exponential alias expansion is an error', () => {
  const lines = ['a0: &a0 x']
  for (let level = 1; level <= 30; level++) lines.push(`a${level}: &a${level} [*a${level - 1}, *a${level - 1}]`)
  expect(loadYamlConfig(lines.join('\n')).diagnostics()[0].message).toContain('aliases expand')
})

test('a command that starts with an unquoted `!` is an error', () => {
  const runner = loadYamlConfig('hooks:\n  PreToolUse:\n    - command: ! grep -q x\n')
  expect(runner.diagnostics()[0].message).toContain('quotes')
})
