// Working directories, script files and quoting when a hook starts, in every mode.
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MODES, createRunnerForMode, runGuardInMode } from '../support/modes.mjs'
import { createProject } from '../support/project.mjs'

describe.each(MODES)('%s', (mode) => {
  const runGuard = (hook, options) => runGuardInMode(mode, hook, options)

  test('a deleted working directory returns decision "ask" with its path', async () => {
    const project = createProject()
    const runner = createRunnerForMode(mode, project, { preToolUse: ['exit 0'] })
    await runner.runPreToolUse('bash', '')
    fs.rmdirSync(project.cwd)
    expect(await runner.runPreToolUse('bash', '', { startMode: 'none' })).toMatchObject({
      decision: 'ask',
      reason: expect.stringContaining(project.cwd),
      hooks: [{ status: 'unchecked' }],
    })
  })

  test.each([
    // A warm process reads its script ahead, so a missing script starts cold.
    ['python3 ./absent.py', 'cold'],
    ['sh absent.sh', 'cold'],
    ['node absent.js', 'cold'],
    ['./absent.sh', 'warm'],
    ['cat | python3 ./absent.py', 'warm'],
  ])('%s fails with a notice that names the missing file', async (command, startMode) => {
    expect(await runGuard({ name: 'hook', command }, { startMode })).toMatchObject({
      allow: true,
      hooks: [{ status: 'failed' }],
      notices: [expect.stringContaining('absent')],
    })
  })

  test.each(['python3 absent.py; exit 2', 'python3 absent.py || exit 2', 'cd sub && sh guard.sh'])(
    '%s denies although stderr reports a missing file',
    async (command) => {
      const project = createProject({ 'sub/guard.sh': 'echo "$HOOK_TOOL_INPUT" >&2; exit 2' })
      const result = await runGuard(command, {
        project,
        input: 'No such file guard.sh',
        startMode: command.includes('absent') ? 'cold' : 'warm',
      })
      expect(result.decision).toBe('deny')
    },
  )

  test('with CRLF line endings, a shell script fails with a notice and a Python script runs', async () => {
    const project = createProject({
      'a.sh': '#!/bin/sh\r\nexit 0\r\n',
      'a.py': '#!/usr/bin/env python3\r\nprint("ran")\r\n',
    })
    for (const command of ['./a.sh', 'sh a.sh', 'bash a.sh']) {
      const result = await runGuard(command, { project, startMode: 'none' })
      expect(result).toMatchObject({ allow: true, notices: [expect.stringContaining('CRLF')] })
    }
    const { messages } = await runGuard('./a.py', { project })
    expect(messages).toEqual(['ran'])
  })

  test('shell metacharacters in the directory name and the input are not evaluated', async () => {
    const project = createProject({ 'a.js': 'console.log(process.env.HOOK_TOOL_INPUT)' }, 'a b; touch x')
    const input = `$(touch x) \`touch x\` '"; touch x\n\\ %s`
    for (const command of ['printf %s "$HOOK_TOOL_INPUT"', 'node a.js', 'bash -c \'printf %s "$HOOK_TOOL_INPUT"\'']) {
      const { messages } = await runGuard(command, { project, input })
      expect(messages).toEqual([input])
    }
    expect(fs.readdirSync(project.cwd)).toEqual(['a.js'])
  })
})
