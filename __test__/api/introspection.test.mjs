import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

test('a call with matching hooks is published on the diagnostics channels', async () => {
  const channelNames = ['hook-runner:start', 'hook-runner:end']
  const messages = []
  function recordMessage({ hooks, decision }, channelName) {
    messages.push({ channelName, hooks, decision })
  }
  for (const channelName of channelNames) subscribe(channelName, recordMessage)
  const runner = createProject().createRunner({ preToolUse: [{ command: 'exit 2', matcher: 'bash' }] })
  await Promise.all([runner.runPreToolUseAsync('read', ''), runner.runPreToolUseAsync('bash', '')])
  for (const channelName of channelNames) unsubscribe(channelName, recordMessage)

  expect(messages).toEqual([
    { channelName: 'hook-runner:start', hooks: ['exit 2'], decision: undefined },
    { channelName: 'hook-runner:end', hooks: ['exit 2'], decision: 'deny' },
  ])
})

test("hooksCommand returns the text for a host's /hooks command", () => {
  const runner = createProject().createRunner({ preToolUse: [{ name: 'guard', command: 'exit 2' }] })
  runner.runPreToolUse('bash', '')
  expect(runner.hooksCommand()).toMatch(/PreToolUse\n +guard +0 +\* +code +active/)
  expect(runner.hooksCommand('log')).toMatch(/PreToolUse +bash +guard +denied/)
  expect(runner.hooksCommand('reload')).toMatch(/^Reloaded[^]*guard/)
})
