// Payloads that do not fit in an environment variable, or that a strict JSON parser rejects.
import { once } from 'node:events'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MODES, createRunnerForMode, runGuardInMode } from '../support/modes.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'

const SCRIPTS = {
  'guard.js': `process.exit((process.argv[2] ?? process.env.HOOK_TOOL_INPUT ?? '').includes('forbidden') ? 2 : 0)`,
  'guard.mjs': `process.exit(JSON.parse(process.env.HOOK_TOOL_INPUT).text.endsWith('forbidden') ? 2 : 0)`,
  'guard.py': `import os, sys\nsys.exit(2 if "forbidden" in os.environ["HOOK_TOOL_INPUT"] else 0)`,
  'calls.sh': 'node guard.js',
  'spawns.js': `require('child_process').execFileSync('true')`,
}

/** Returns JSON of about `byteCount` bytes whose `text` ends with `lastWord`. */
function buildLargeInput(byteCount, lastWord) {
  return JSON.stringify({ text: `${'x '.repeat(byteCount / 2)}${lastWord}` })
}

describe.each(MODES)('%s', (mode) => {
  const runGuard = (hook, input) => runGuardInMode(mode, hook, { project: createProject(SCRIPTS), input })

  test.each([200_000, 5_000_000])('a Node or Python script receives %d bytes in its variable', async (byteCount) => {
    for (const command of ['node guard.js', 'node guard.mjs', 'python3 guard.py']) {
      const deniedResult = await runGuard(command, buildLargeInput(byteCount, 'forbidden'))
      expect(deniedResult.decision).toBe('deny')
      const allowedResult = await runGuard(command, buildLargeInput(byteCount, 'allowed'))
      expect(allowedResult).toMatchObject({ decision: 'none', notices: [] })
    }
  })

  test.runIf(IS_LINUX)('a single shell builtin receives 5 MB in its variable', async () => {
    const input = buildLargeInput(5_000_000, "it's")
    const { messages } = await runGuard('echo "$HOOK_TOOL_INPUT"', input)
    expect(messages[0] === input).toBe(true)
  })

  test.each([
    'node guard.js "$HOOK_TOOL_INPUT"',
    'sh calls.sh',
    'echo "$HOOK_TOOL_INPUT" | grep -q forbidden && exit 2; true',
  ])('a forbidden call is blocked although %s cannot pass an oversized value to a program', async (command) => {
    const result = await runGuard(command, buildLargeInput(200_000, 'forbidden'))
    expect(result.allow).toBe(false)
  })

  test('the reason for an oversized variable suggests `readsStdin`, which provides a private file', async () => {
    expect(await runGuard('sh calls.sh', buildLargeInput(200_000, 'allowed'))).toMatchObject({
      decision: 'ask',
      reason: expect.stringContaining('readsStdin'),
      hooks: [{ status: 'unchecked' }],
    })
    const hook = { command: 'ls -lL "$HOOK_TOOL_INPUT_FILE"; wc -c <"$HOOK_TOOL_INPUT_FILE"', readsStdin: true }
    const result = await runGuard(hook, 'x'.repeat(200_000))
    const [, inputFile] = result.messages[0].match(/^-rw-------.* (\/\S+)\n *200000$/)
    expect(result.allow).toBe(true)
    expect(fs.existsSync(inputFile)).toBe(false)
  })

  test.runIf(IS_LINUX)('returns decision "ask" when a guard fails to spawn its child with E2BIG', async () => {
    const result = await runGuard('node spawns.js', buildLargeInput(200_000, 'allowed'))
    expect(result.decision).toBe('ask')
  })

  test
    .runIf(IS_LINUX)
    .each([
      `printf '%s' "$HOOK_TOOL_OUTPUT" | sed 's/KEY/[REDACTED]/'`,
      `printf '%s' "$HOOK_TOOL_OUTPUT" | awk '{ sub(/KEY/, "[REDACTED]"); print }'`,
      `printf '%s' "$HOOK_TOOL_OUTPUT" | node mask.js`,
      'sh mask.sh',
      'bash mask.sh',
    ])('the shell filter %s masks a large output', async (command) => {
    const project = createProject({
      'mask.js': `process.stdout.write(require('fs').readFileSync(0, 'utf8').replace('KEY', '[REDACTED]'))`,
      'mask.sh': `mask() { local text="$1"; printf %s "$text" | sed 's/KEY/[REDACTED]/'; }; mask "$HOOK_TOOL_OUTPUT"`,
    })
    const runner = project.createRunner(
      { postToolUse: [{ command, onFailure: 'deny' }] },
      { warm: mode.endsWith('warm') },
    )
    const method = mode.startsWith('async') ? 'runPostToolUseAsync' : 'runPostToolUse'
    for (const lineCount of [20_000, 200_000]) {
      const prefix = "it's a line\n".repeat(lineCount)
      const result = await runner[method]('bash', '{}', `${prefix}KEY end`)
      expect(result.notices).toEqual([])
      expect(result.output === `${prefix}[REDACTED] end`).toBe(true)
    }
  })

  test.runIf(IS_LINUX)('a shell guard that only pipes a large value reaches its own decision', async () => {
    const command = 'if echo "$HOOK_TOOL_INPUT" | grep -q forbidden; then exit 2; fi'
    expect((await runGuard(command, buildLargeInput(200_000, 'forbidden'))).decision).toBe('deny')
    expect(await runGuard(command, buildLargeInput(200_000, 'allowed'))).toMatchObject({
      decision: 'none',
      notices: [],
    })
  })

  test.each([
    'echo "$HOOK_TOOL_INPUT" >/dev/null; node guard.js',
    'echo "$HOOK_TOOL_INPUT" | node guard.js',
    `echo "$HOOK_TOOL_INPUT" | awk 'ENVIRON["HOOK_TOOL_" "INPUT"] ~ /forbidden/ { exit 2 }'`,
    `true && sh -c 'echo "$HOOK_TOOL_INPUT"' | grep -q forbidden && exit 2; true`,
    'copy=$HOOK_TOOL_INPUT; expr "$copy" : ".*forbidden" 2>/dev/null && exit 2; true',
    'export copy="$HOOK_TOOL_INPUT"; echo "$copy" | grep -q forbidden 2>/dev/null && exit 2; true',
    'copy=$(echo "$HOOK_TOOL_INPUT" | tr a a); expr "$copy" : ".*forbidden" 2>/dev/null && exit 2; true',
    'set -a; copy=$HOOK_TOOL_INPUT; echo "$copy" | grep -q forbidden 2>/dev/null && exit 2; true',
    'export -p | grep -q forbidden && exit 2; true',
    'env | grep -q forbidden && exit 2; true',
  ])('returns decision "ask" if a program of %s may have missed a large value', async (command) => {
    const result = await runGuard(command, buildLargeInput(200_000, 'forbidden'))
    expect(result.decision).toBe('ask')
  })

  test('a post-tool hook receives its variable without NULs, and the exact value in the file', async () => {
    const project = createProject({
      'record.js': `const fs = require('fs')
        const { HOOK_TOOL_OUTPUT, HOOK_TOOL_OUTPUT_FILE } = process.env
        fs.writeFileSync('values', HOOK_TOOL_OUTPUT + ' ' + fs.readFileSync(HOOK_TOOL_OUTPUT_FILE))`,
    })
    const runner = createRunnerForMode(mode, project, { postToolUse: ['node record.js'] })
    expect((await runner.runPostToolUse('bash', '{}', 'a\0b')).notices).toEqual([])
    expect(project.readFile('values')).toBe('ab a\0b')
  })

  test('a hook and its children can read the payload file more than once', async () => {
    const command = `wc -c <$HOOK_TOOL_INPUT_FILE; sh -c 'cat "$HOOK_TOOL_INPUT_FILE"' | wc -c`
    const { messages } = await runGuard({ command, readsStdin: true }, 'x'.repeat(200_000))
    expect(messages[0].match(/\d+/g)).toEqual(['200000', '200000'])
  })

  // `expectedJson` is the value of `tool_input` on the hook's stdin.
  test.each([
    { title: 'a NUL', value: 'a\0b', expectedJson: '"a\\u0000b"' },
    // UTF-8 cannot encode a lone surrogate and strict parsers reject its escape, so both become U+FFFD.
    { title: 'a lone surrogate', value: '{"text":"\ud83d"}', expectedJson: '{"text":"\ufffd"}' },
    { title: 'an escaped lone surrogate', value: '{"text":"\\ud83d"}', expectedJson: '{"text":"\ufffd"}' },
    { title: 'deep nesting', value: `${'['.repeat(1000)}${']'.repeat(1000)}` },
    { title: 'a 20-digit number', value: '{"n":12345678901234567890}' },
  ])('a payload with $title reaches the hook as valid JSON', async ({ value, expectedJson = value }) => {
    const project = createProject({
      'record.js': `const fs = require('fs')
        const stdin = fs.readFileSync(0)
        JSON.parse(stdin)
        fs.writeFileSync(process.env.HOOK_EVENT, stdin)`,
    })
    const hook = { command: 'node record.js', readsStdin: true }
    const runner = createRunnerForMode(mode, project, { preToolUse: [hook], postToolUse: [hook] })

    const preToolResult = await runner.runPreToolUse('tool', value)
    expect(project.readFile('PreToolUse')).toContain(`"tool_input":${expectedJson},`)
    expect(preToolResult).toMatchObject({ allow: true, input: value, hooks: [{ status: 'ok' }] })

    const postToolResult = await runner.runPostToolUse('tool', value, value)
    expect(project.readFile('PostToolUse')).toContain(`"tool_input":${expectedJson},`)
    expect(JSON.parse(project.readFile('PostToolUse')).tool_response).toBe(value.toWellFormed())
    expect(postToolResult).toMatchObject({ input: value, output: value, hooks: [{ status: 'ok' }] })
  })

  test('a NUL leaves the variable unset, so a guard without `readsStdin` returns decision "ask"', async () => {
    expect(await runGuard('node guard.js', 'forbidden\0')).toMatchObject({
      decision: 'ask',
      reason: expect.stringContaining('NUL'),
    })
  })
})

test('above 64 MiB, PreToolUse denies and PostToolUse withholds the output without running the hook', () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: ['touch ran'], postToolUse: ['touch ran'] })
  for (const value of ['x'.repeat(2 ** 26 + 1), '中'.repeat(2 ** 25)]) {
    const { decision, reason } = runner.runPreToolUse('bash', value)
    expect(decision).toBe('deny')
    expect(reason).toContain('64 MiB')
    expect(runner.runPostToolUse('bash', '', value).output.slice(0, 100)).toContain('withheld')
  }
  expect(project.hasFile('ran')).toBe(false)
})

test("a killed host's payload file does not survive the next runner's start", async () => {
  const project = createProject({ 'temporary/.keep': '' })
  const env = { TMPDIR: project.resolvePath('temporary') }
  const listFiles = () => fs.globSync('**/{.*,*}', { cwd: env.TMPDIR }).filter((file) => /\.tmp/.test(file))
  const { child: host } = project.runHost(
    `const command = 'echo $$ $HOOK_TOOL_INPUT_FILE >started; exec sleep 120'
     new HookRunner({ preToolUse: [{ command, readsStdin: true }] }).runPreToolUse('a', 'x'.repeat(200000))`,
    { env },
  )
  const [pid, file] = await waitUntil(() => project.hasFile('started') && project.readFile('started').match(/\S+/g))
  expect(fs.statSync(file).size).toBe(200_000)
  expect(listFiles()).toHaveLength(IS_LINUX ? 0 : 1)
  host.kill('SIGKILL')
  await once(host, 'exit')
  process.kill(pid)

  project.createRunner({}, { env })
  expect(fs.existsSync(file)).toBe(false)
})
