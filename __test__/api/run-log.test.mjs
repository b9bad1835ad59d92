import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

test('the in-memory log keeps 1000 runs, and a runner from the constructor writes no file', () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: [{ name: 'quick', handler() {} }] })
  for (let index = 0; index < 1200; index++) runner.runPreToolUse(`tool${index}`, '')
  expect(runner.log()).toHaveLength(1000)
  expect(runner.log().at(-1)).toMatchObject({ name: 'quick', event: 'PreToolUse', toolName: 'tool1199', status: 'ok' })
  expect(fs.readdirSync(project.home)).toEqual([])
})

test('the log file has mode 600 and contains no tool data or hook output', () => {
  const project = createProject({
    '.hooks.json': { postToolUse: ['echo "$HOOK_TOOL_INPUT $HOOK_TOOL_OUTPUT" >&2; exit 1'] },
  })
  project.loadRunner().runPostToolUse('bash', 'private input', 'private output')
  const logFile = path.join(project.stateDir, 'runs.jsonl')
  const logText = fs.readFileSync(logFile, 'utf8')
  expect(JSON.parse(logText)).toMatchObject({
    v: 1,
    project: project.cwd,
    status: 'failed',
    cause: 'exited with code 1',
  })
  expect(logText).not.toContain('private ')
  expect(fs.statSync(logFile).mode & 0o777).toBe(0o600)
})

test('the log file rotates without corrupting or losing a line of four concurrent processes', async () => {
  const project = createProject()
  const source = `const runner = HookRunner.load()
    runner.register({ event: 'Stop', handler() {} })
    for (let index = 0; index < 6000; index++) runner.run('Stop')`
  await Promise.all(Array.from({ length: 4 }, () => project.runHost(source)))

  const runs = []
  for (const fileName of ['runs.1.jsonl', 'runs.jsonl']) {
    const logText = fs.readFileSync(path.join(project.stateDir, fileName), 'utf8')
    for (const line of logText.trim().split('\n')) runs.push(JSON.parse(line))
  }
  expect(runs.length).toBe(24_000)
})
