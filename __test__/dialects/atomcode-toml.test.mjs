import { expect, test } from 'vitest'
import { TOML_CONFIG } from '../support/configs.mjs'
import { buildPrintCommand } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const REWRITTEN_INPUT = '{"path":"/safe"}'

function loadScriptHook(trigger, source, { scriptName = 'hook.sh', extraToml = '' } = {}) {
  const project = createProject({
    [TOML_CONFIG]: `[[hooks]]\nname = "sample"\ntrigger = "${trigger}"\nscript = "${scriptName}"\ntimeout_secs = 20\n${extraToml}`,
    [`.atomcode/hooks/${scriptName}`]: source,
  })
  return { project, runner: project.loadRunner({ sessionId: 's1' }) }
}

test.each([
  ['echo ok', { decision: 'none', messages: [] }],
  ['echo looks fine', { decision: 'none', messages: ['looks fine'] }],
  ['echo "DENY: not there"', { decision: 'deny', reason: 'not there' }],
  ['echo checking; echo "deny: no"; echo bye; exit 1', { decision: 'deny', reason: 'no' }],
  [`echo 'modify: {}'; ${buildPrintCommand({ result: 'deny' })}`, { decision: 'deny' }],
  ['echo why >&2; exit 2', { decision: 'deny', reason: 'why' }],
  ['echo "WARN: large"', { allow: true, messages: ['large'] }],
  [`echo 'modify: ${REWRITTEN_INPUT}'`, { input: REWRITTEN_INPUT, hooks: [{ status: 'modified' }] }],
  ["echo 'modify: not json'", { input: '{}', hooks: [{ status: 'failed' }] }],
  [`echo log; echo 'modify: ${REWRITTEN_INPUT}'`, { input: '{}', hooks: [{ status: 'failed' }] }],
  [buildPrintCommand({ result: 'ok', message: 'checked' }), { decision: 'none', messages: ['checked'] }],
  [buildPrintCommand({ result: 'deny', reason: 'unsafe' }), { decision: 'deny', reason: 'unsafe' }],
  [
    `printf '\\357\\273\\277'; ${buildPrintCommand({ result: 'deny', message: 'bom' })}`,
    { decision: 'deny', reason: 'bom' },
  ],
  [`echo log; printf '{\\n  "result": "deny"\\n}\\n'; exit 1`, { decision: 'deny', hooks: [{ status: 'denied' }] }],
  [`printf 'checking... '; ${buildPrintCommand({ result: 'deny' })}`, { decision: 'deny' }],
  [buildPrintCommand({ result: 'modify', modified_content: REWRITTEN_INPUT }), { input: REWRITTEN_INPUT }],
  [
    `echo log; ${buildPrintCommand({ result: 'modify', modified_content: REWRITTEN_INPUT })}`,
    { input: '{}', hooks: [{ status: 'failed' }] },
  ],
  [buildPrintCommand({ result: 'warning', message: 'careful' }), { allow: true, messages: ['careful'] }],
  [`echo '{"result": ok}'`, { allow: true, hooks: [{ status: 'failed' }] }],
  [buildPrintCommand({ result: 'denny' }), { allow: true, hooks: [{ status: 'failed' }] }],
])('parses the output of %s', (source, expected) => {
  const { runner } = loadScriptHook('pre_tool', source)
  expect(runner.runPreToolUse('edit_file', '{}')).toMatchObject(expected)
})

test('a deny that was printed before a timeout is kept', () => {
  const project = createProject({
    'a.toml': '[[hooks]]\ntrigger = "pre_tool"\nscript = "a.sh"',
    'a.sh': 'echo "deny: no"; sleep 30',
  })
  expect(project.createRunnerFromFile('a.toml').runPreToolUse('a', '')).toMatchObject({
    decision: 'deny',
    notices: [expect.stringContaining('2000 ms')],
  })
})

test('the shebang selects the interpreter, and `script_type` is the fallback', () => {
  function runScript(source, options) {
    const { runner } = loadScriptHook('pre_tool', source, options)
    return runner.runPreToolUse('a', '').messages
  }
  const pythonOptions = { scriptName: 'hook', extraToml: 'script_type = "python"' }
  const shellOptions = { scriptName: 'hook', extraToml: 'script_type = "shell"' }
  expect(runScript('#!/bin/bash\n[[ a ]] &>/dev/null && echo bash')).toEqual(['bash'])
  expect(runScript('print("python")', pythonOptions)).toEqual(['python'])
  expect(runScript('#!/usr/bin/env node\nconsole.log("node")', shellOptions)).toEqual(['node'])
})

test('a pre_tool script receives the tool context on stdin', () => {
  const { project, runner } = loadScriptHook('pre_tool', 'cat >stdin.json')
  runner.runPreToolUse('edit_file', { a: 1 }, { turnNumber: 5 })
  expect(JSON.parse(project.readFile('stdin.json'))).toEqual({
    tool_name: 'edit_file',
    tool_args: '{"a":1}',
    working_dir: project.cwd,
    session_id: 's1',
    turn_number: 5,
  })
})

test('post_tool and post_turn scripts cannot rewrite, and receive both flat and nested context', async () => {
  const { project, runner } = loadScriptHook('post_tool, post_turn', 'cat >"$HOOK_EVENT"; echo "modify: changed"')
  expect(runner.runPostToolUse('edit', '{}', 'done', false, { durationMs: 150 })).toMatchObject({
    output: 'done',
    hooks: [{ status: 'queued' }],
  })
  runner.run('post_turn', { turnNumber: 2, turnResult: 'responded' })
  await runner.flush()
  expect(JSON.parse(project.readFile('PostToolUse'))).toMatchObject({
    tool_name: 'edit',
    hook_context: { tool_name: 'edit', session_id: 's1' },
    result_context: { tool_name: 'edit', tool_args: '{}', result: 'done', success: true, duration_ms: 150 },
  })
  expect(JSON.parse(project.readFile('TurnComplete'))).toMatchObject({
    turn_number: 2,
    hook_context: { turn_number: 2 },
    turn_result: 'responded',
  })
})

test.each(['', 'process.exit()'])('a post_tool script completes before the host exits: %s', async (exitStatement) => {
  const { project } = loadScriptHook('post_tool', 'sleep 2.2; touch done')
  await project.runHost(`HookRunner.load({ trustProject: true }).runPostToolUse('a', '', ''); ${exitStatement}`)
  expect(project.hasFile('done')).toBe(true)
})

test.each([
  'echo Be brief.',
  buildPrintCommand({ message: 'Be brief.' }),
  buildPrintCommand({ result: 'ok', message: 'Be brief.' }),
])('a system_prompt script adds context: %s', (source) => {
  const { runner } = loadScriptHook('system_prompt', source)
  expect(runner.run('SystemPrompt').context).toEqual(['Be brief.'])
})
