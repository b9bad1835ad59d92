// The entry fields that every dialect accepts.
import { expect, test } from 'vitest'
import { API_KEY } from '../support/hooks.mjs'
import { HookRunner } from '../support/package.mjs'
import { createProject } from '../support/project.mjs'

test('enabled, matching hooks run by priority, then in load order', () => {
  const runner = createProject().createRunner({
    preToolUse: [
      'echo b',
      { command: 'echo d', priority: -1, matcher: 'read | write_*' },
      { command: 'echo a', priority: 0.5 },
      { command: 'echo never', matcher: 'write' },
      { command: 'echo never', enabled: false },
      'echo c',
    ],
  })
  expect(runner.runPreToolUse('write_file', '').messages).toEqual(['a', 'b', 'c', 'd'])
})

test('`onFailure: deny` denies in PreToolUse and withholds the output in PostToolUse', () => {
  const runner = createProject().createRunner(
    { preToolUse: ['exit 1'], postToolUse: ['echo "$HOOK_TOOL_OUTPUT"; exit 1'] },
    { onFailure: 'deny' },
  )
  expect(runner.runPreToolUse('bash', '')).toMatchObject({
    decision: 'deny',
    hooks: [{ status: 'failed', exitCode: 1 }],
  })
  const { messages, output } = runner.runPostToolUse('bash', '', API_KEY)
  for (const text of [output, HookRunner.mergeOutput(messages, output), HookRunner.mergeOutput(messages, API_KEY)]) {
    expect(text).toContain('withheld')
    expect(text).not.toContain(API_KEY)
  }
})

test("an async hook's decision is ignored, and its failure is a notice of the next result", async () => {
  const project = createProject()
  const command = 'while [ ! -e resume ]; do sleep 0.01; done; touch done; exit 2'
  const runner = project.createRunner({ preToolUse: [{ name: 'background', command, async: true }] })
  expect(runner.runPreToolUse('bash', '')).toMatchObject({ allow: true, hooks: [{ status: 'queued' }] })
  project.writeFile('resume', '')
  await runner.flush()
  expect(project.hasFile('done')).toBe(true)
  expect(runner.runPostToolUse('bash', '', '').notices).toEqual(['Hook background failed: exited with code 2'])
})

test('a token in a failing command is masked in messages, notices, log() and list()', () => {
  const token = 'ghp_0123456789abcdefghijklmnop'
  const runner = createProject().createRunner({
    preToolUse: [
      `ls --color=${token}`,
      'API_TOKEN=hunter2hunter2 ./absent',
      { command: 'absent --token hunter2hunter2', args: [] },
    ],
  })
  const result = runner.runPreToolUse('bash', '')
  expect(result.notices.length + result.messages.length).toBeGreaterThan(0)
  expect(JSON.stringify([result, runner.log(), runner.list()])).not.toMatch(/0123456789abc|hunter2/)
})
