// A span that a filter masks appears nowhere in the result, and later hooks do not receive it.
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { buildClaudeConfig } from '../support/claude.mjs'
import { createTrustedProject } from '../support/cli.mjs'
import { getStatuses } from '../support/hooks.mjs'
import { MODES, createRunnerForMode } from '../support/modes.mjs'
import { HookRunner } from '../support/package.mjs'
import { createProject, createProjectWithPackage } from '../support/project.mjs'
import { createRandomGenerator } from '../support/random.mjs'
import { startServer } from '../support/server.mjs'

/** It matches no built-in secret pattern, so only the redaction can remove it. */
const SECRET = 'pw7Qz81LmTr0vX42'
const OUTPUT = `user=admin\npassword=${SECRET}\nhost=db`
const MASKED_OUTPUT = OUTPUT.replace(SECRET, '[REDACTED]')
const WITHHELD_PATTERN = /^\[REDACTED: output withheld/

function buildSedCommand(mask = '[REDACTED]') {
  return `sed 's/pw7[A-Za-z0-9]*/${mask}/g'`
}

function buildFilter(mask) {
  return `printf %s "$HOOK_TOOL_OUTPUT" | ${buildSedCommand(mask)}`
}

function runHooks(hooks, output = OUTPUT, files = {}) {
  return createProject(files).createRunner({ postToolUse: hooks }).runPostToolUse('read', {}, output)
}

function expectNoSecret(value) {
  expect(JSON.stringify(value)).not.toContain(SECRET)
}

describe.each(MODES)('%s', (mode) => {
  test.each(['***', '<redacted>', '[MASKED]', '(hidden)', 'xxxx', '####'])('%s is a mask', async (mask) => {
    const runner = createRunnerForMode(mode, createProject(), { postToolUse: [buildFilter(mask)] })
    const result = await runner.runPostToolUse('read', '{}', OUTPUT)
    const expected = OUTPUT.replace(SECRET, mask)
    expect(result.output).toBe(expected)
    expect(HookRunner.mergeOutput(result.messages, result.output)).toBe(expected)
    expect(HookRunner.mergeOutput([...result.messages], OUTPUT)).toBe(expected)
  })

  test.each([
    ['200 KB', `${'line of text\n'.repeat(16_000)}${OUTPUT}`],
    ['a NUL', `a\0b\n${OUTPUT}`],
  ])('a shell filter masks an output with %s', async (_, output) => {
    const runner = createProject().createRunner({ postToolUse: [buildFilter()] }, { warm: mode.endsWith('warm') })
    const result = await runner[mode.startsWith('async') ? 'runPostToolUseAsync' : 'runPostToolUse']('a', '', output)
    expect(result.notices).toEqual([])
    expect(result.output === output.replace(SECRET, '[REDACTED]')).toBe(true)
  })
})

test('a copy through an unquoted `echo` masks the original, which keeps its structure', () => {
  const result = runHooks([`echo $HOOK_TOOL_OUTPUT | ${buildSedCommand()}`], { stdout: `a  b\n${SECRET}\nc`, code: 0 })
  expect(JSON.parse(result.output)).toEqual({ stdout: 'a  b\n[REDACTED]\nc', code: 0 })
})

test.each([
  ['prints the secret on stderr', [`echo "found $HOOK_TOOL_OUTPUT" >&2; ${buildFilter()}`]],
  ['has `set -x`', [`set -x; ${buildFilter()}`]],
  ['follows a hook that printed part of the output', ['printf %s "$HOOK_TOOL_OUTPUT" | head -2', buildFilter()]],
  ['follows a hook that failed with the secret', ['echo "$HOOK_TOOL_OUTPUT" | tail -2 >&2; exit 1', buildFilter()]],
  ['follows a callback', [({ output }) => ({ context: output.slice(12), notice: output.slice(14) }), buildFilter()]],
])('the secret is nowhere in the result if the filter %s', (_, hooks) => {
  const result = runHooks(hooks)
  expect(result.output).toBe(MASKED_OUTPUT)
  expectNoSecret(result)
})

test('a parallel sibling of a filter cannot return the secret', () => {
  const handlers = ['cat >&2; exit 2', `sed 's/.*"tool_response":"\\([^"]*\\)".*/\\1/' | ${buildSedCommand()}`]
  const runner = createProject().createRunner(buildClaudeConfig('PostToolUse', handlers))
  const result = runner.runPostToolUse('lookup', {}, `password ${SECRET} accepted`)
  expect(result.output).toBe('password [REDACTED] accepted')
  expectNoSecret(result)
})

test('later hooks receive the masked error, input and fields', () => {
  const project = createProject()
  const payloads = []
  const runner = project.createRunner({
    postToolUseFailure: [buildFilter(), 'cat > stdin.json', (payload) => void payloads.push(payload)],
  })
  runner.run('PostToolUseFailure', { toolName: 'a', input: { key: SECRET }, error: OUTPUT, detail: `bad ${SECRET}` })
  const stdin = JSON.parse(project.readFile('stdin.json'))
  expect([stdin.error, payloads[0].error]).toEqual([MASKED_OUTPUT, MASKED_OUTPUT])
  expectNoSecret([stdin, payloads])
})

test('background hooks and webhooks that are listed before a filter receive its output', async () => {
  const server = await startServer()
  const project = createProject()
  const outputs = []
  const runner = project.createRunner({
    postToolUse: [
      { command: 'cat > stdin.json', async: true, priority: 9 },
      { handler: ({ output }) => void outputs.push(output), async: true },
      { url: server.url },
      buildFilter(),
    ],
  })
  runner.runPostToolUse('read', {}, OUTPUT)
  await runner.flush()
  const received = [project.readFile('stdin.json'), outputs, (await server.listRequests())[0].body]
  for (const value of received) expect(JSON.stringify(value)).toContain('password=[REDACTED]')
  expectNoSecret(received)
})

describe('replacesOutput', () => {
  test.each([
    ['echo summary', 'summary'],
    ['true', ''],
    [`echo '{"decision":"block"}'`, '{"decision":"block"}'],
    ['printf %s "$HOOK_TOOL_OUTPUT" | grep -v password', 'user=admin\nhost=db'],
  ])('makes the stdout of `%s` the output', (command, expected) => {
    const result = runHooks(['echo "$HOOK_TOOL_OUTPUT"', { command, replacesOutput: true }])
    expect(result).toMatchObject({ output: expected, notices: [] })
    expect(HookRunner.mergeOutput(result.messages, result.output)).toBe(expected)
    expect(HookRunner.mergeOutput(result.messages, OUTPUT)).toBe(expected)
  })
})

describe('a filter fails closed', () => {
  const SCRIPT = "console.log(process.env.HOOK_TOOL_OUTPUT.replace(/pw7\\w+/g, '[REDACTED]'))"

  test.each([
    ['exits with 1', `${buildFilter()}; exit 1`],
    ['exits with 2', `test -z "$HOOK_TOOL_OUTPUT" || exit 2; ${buildFilter()}`],
    ['times out', { command: `sleep 60; ${buildFilter()}`, timeoutMs: 50 }],
    ['has a script that crashes', 'node crash.js'],
    ['has `replacesOutput` and no program', { command: 'no-such-program', replacesOutput: true }],
    ['prints a copy whose masks cannot be located', `${buildFilter()} | tr a-m A-M`],
  ])('if it %s', (_, hook) => {
    const result = runHooks(['echo "$HOOK_TOOL_OUTPUT" | tail -2', hook], OUTPUT, { 'crash.js': `null.a\n${SCRIPT}` })
    expect(result.output).toMatch(WITHHELD_PATTERN)
    expect(result.notices).toHaveLength(1)
    expectNoSecret([result, HookRunner.mergeOutput([...result.messages], OUTPUT)])
  })

  test('once it has redacted on this runner', () => {
    const project = createProject({ 'mask.txt': '[REDACTED]' })
    const runner = project.createRunner({
      postToolUse: ['mask=$(cat mask.txt) && printf %s "$HOOK_TOOL_OUTPUT" | sed "s/pw7[A-Za-z0-9]*/$mask/"'],
    })
    expect(runner.runPostToolUse('read', {}, OUTPUT).output).toBe(MASKED_OUTPUT)
    fs.rmSync(project.resolvePath('mask.txt'))
    expect(runner.runPostToolUse('read', {}, OUTPUT).output).toMatch(WITHHELD_PATTERN)
  })

  test('if its module changes after it has redacted on this runner', async () => {
    const project = await createTrustedProject({
      '.hooks.json': { postToolUse: ['node filter.js'] },
      'filter.js': "require('./mask.js')",
      'mask.js': SCRIPT,
    })
    const runner = project.loadRunner({ trustProject: false })
    expect(runner.runPostToolUse('read', {}, OUTPUT).output).toBe(MASKED_OUTPUT)
    project.writeFile('mask.js', '')
    expect(runner.runPostToolUse('read', {}, OUTPUT).output).toMatch(WITHHELD_PATTERN)
  })

  test('unless it sets onFailure itself', () => {
    expect(runHooks([{ command: `exit 1; ${buildFilter()}`, onFailure: 'warn' }]).output).toBe(OUTPUT)
  })
})

test.each([
  ['a failing linter', 'echo "*** 3 errors"; exit 1'],
  ['a missing formatter', 'no-such-formatter --write .'],
  ['a failing logger that masks its log', `${buildFilter()} >> missing/hooks.log`],
  ['a logger that mentions a mask', 'echo "[REDACTED] values are not logged"; exit 1'],
  ['a banner', 'echo "### Checked ###"'],
  ['an unchanged copy', 'echo "$HOOK_TOOL_OUTPUT"'],
])('%s does not change the output', (_, command) => {
  expect(runHooks([command]).output).toBe(OUTPUT)
})

describe('where the dialect parses stdout', () => {
  const COPY_COMMAND = `cat output.json | ${buildSedCommand()}`
  const CONFIGS = [
    ['Claude Code', (command) => buildClaudeConfig('PostToolUse', [command])],
    ['AtomCode', (command) => ({ hooks: { filter: { event: 'post_tool_use', command } } })],
    ['json: true', (command) => ({ postToolUse: [{ command, json: true }] })],
  ]
  const ECHOED_FIELDS = [{}, { result: 'ok' }, { result: 'success' }, { decision: 'block' }, { continue: false }]

  function runCommand(config, output) {
    return createProject({ 'output.json': JSON.stringify(output) })
      .createRunner(config)
      .runPostToolUse('lookup', {}, output)
  }

  test.each(CONFIGS)('%s: a copy that is a JSON object is not a result', (_, buildConfig) => {
    for (const fields of ECHOED_FIELDS) {
      for (const [key, expectedKey] of [
        [SECRET, '[REDACTED]'],
        ['none', 'none'],
      ]) {
        const result = runCommand(buildConfig(COPY_COMMAND), { ...fields, key })
        const expected = JSON.stringify({ ...fields, key: expectedKey })
        expect(result).toMatchObject({ output: expected, notices: [], context: [] })
        expect(result.stopReason).toBeFalsy()
      }
    }
  })

  test("a copy of Bash's response object masks the text output of a shell tool", () => {
    const printCommand = `node -p 'JSON.stringify(JSON.parse(fs.readFileSync(0)).tool_response)'`
    const config = buildClaudeConfig('PostToolUse', [`${printCommand} | ${buildSedCommand()}`])
    const result = createProject().createRunner(config).runPostToolUse('bash', { command: 'env' }, OUTPUT)
    expect(result).toMatchObject({ output: MASKED_OUTPUT, notices: [] })
  })

  test('a decision in a copy whose masks cannot be located does not make it a result', () => {
    const output = `{"decision":"block","reason":"no"}\nkey ${SECRET} end`
    const project = createProject({ 'output.txt': output })
    const command = `cat output.txt | ${buildSedCommand('***')} | tr e E | sed '1y/E/e/'`
    const result = project
      .createRunner(buildClaudeConfig('PostToolUse', [command]))
      .runPostToolUse('lookup', {}, output)
    expect(result.output).toMatch(WITHHELD_PATTERN)
  })

  test.each([
    [{ hookSpecificOutput: { additionalContext: 'key [REDACTED]' } }, { context: ['key [REDACTED]'], output: OUTPUT }],
    [
      { decision: 'block', reason: 'password=***' },
      { context: ['password=***'], output: OUTPUT },
    ],
    [{ hookSpecificOutput: { updatedToolOutput: MASKED_OUTPUT } }, { output: MASKED_OUTPUT }],
  ])('the result %j of a filter may quote masked text', (hookResult, expected) => {
    const project = createProject({ 'result.json': JSON.stringify(hookResult, null, 2) })
    const runner = project.createRunner(buildClaudeConfig('PostToolUse', [`cat result.json | ${buildSedCommand()}`]))
    expect(runner.runPostToolUse('lookup', {}, OUTPUT)).toMatchObject({ ...expected, notices: [] })
  })
})

describe('a declared filter', () => {
  const PRINT_COMMAND = 'printf %s "$HOOK_TOOL_OUTPUT"'

  test.each(['[***]', '<***>', '(xxx)', '***REMOVED***', '***'])('masks with %s', (mask) => {
    for (const output of [OUTPUT, `k ${SECRET} z`, `${SECRET}\n`]) {
      const result = runHooks([buildFilter(mask)], output)
      expect(result.output).toBe(output.replace(SECRET, mask))
      expect(HookRunner.mergeOutput([...result.messages], result.output)).toBe(result.output)
      expectNoSecret([result, HookRunner.mergeOutput([...result.messages], output)])
    }
  })

  test('masks with a run of the length of the secret', () => {
    const result = runHooks([`${PRINT_COMMAND} | perl -pe 's/(pw7\\w+)/"*" x length($1)/ge'`], SECRET)
    expect(result.output).toBe('*'.repeat(SECRET.length))
  })

  test('also masks a repetition that it left in its copy', () => {
    const result = runHooks([`${PRINT_COMMAND} | sed 's/password=.*/password=***/'`], `${OUTPUT}\nBearer ${SECRET}`)
    expect(result.output).toBe('user=admin\npassword=***\nhost=db\nBearer [REDACTED]')
    expectNoSecret(result)
  })

  test.each([
    ['expands a glob', `echo $HOOK_TOOL_OUTPUT | ${buildSedCommand('***')}`, `0 * * curl -k ${SECRET}`],
    ['adds a prefix', `echo "Filtered: $(${buildFilter('***')})"`, { stdout: `a\nkey ${SECRET}\nb` }],
    ['stops at \\c', `printf %b "$HOOK_TOOL_OUTPUT" | ${buildSedCommand()}`, `path C:\\code\n${SECRET}`],
    ['has a missing program in a pipeline', `${PRINT_COMMAND} | no-such-program | ${buildSedCommand()}`, OUTPUT],
    ['has an invalid script in a substitution', `text=$(${buildFilter()} | sed 's/a'); echo "$text"`, OUTPUT],
    ['prints only its banner', `set -x; echo Filtered:; no-such-program | ${buildFilter()} | sed 's/a' | cat`, OUTPUT],
  ])('withholds the output if it %s', (_, command, output) => {
    const result = runHooks([command], output, { 'a.md': '', 'b.md': '' })
    expect(result.output).toMatch(WITHHELD_PATTERN)
    expectNoSecret(result)
  })

  test.each([
    ['a trace', `set -x; case "$HOOK_TOOL_OUTPUT" in *pw7*) ${buildFilter()};; *) test -n "$HOOK_TOOL_OUTPUT";; esac`],
    ['a warning', 'node filter.js'],
    ['a status line', `${buildFilter()} | grep REDACTED || echo 'filter: secret not found, 0 errors' >&2`],
  ])('passes an output without secrets if it prints only %s on stderr', (_, command) => {
    const output = 'cc a.c\nsh: 1: cc: not found\nError: failed'
    const script = `process.emitWarning('old API'); const text = process.env.HOOK_TOOL_OUTPUT
      if (/pw7/.test(text)) console.log(text.replace(/pw7\\w+/g, '[REDACTED]'))`
    expect(runHooks([command], output, { 'filter.js': script })).toMatchObject({ output, notices: [] })
  })
})

describe('a logger', () => {
  const LINES = 'line one\nline two\nmake: *** [all] Error 1\nWrote src/index.ts'
  const MASK_EXPRESSION = "process.env.HOOK_TOOL_OUTPUT.replace(/pw7\\w+/g, '[REDACTED]')"
  const PYTHON_PREFIX = "import os, re\ntext = re.sub('pw7', '[REDACTED]', os.environ['HOOK_TOOL_OUTPUT'])\n"

  test.each([
    'echo "### src/index.ts"; echo "0 problems"',
    'echo "$HOOK_TOOL_OUTPUT" | head -n 2; echo "########"',
    'echo "####"; echo "$HOOK_TOOL_OUTPUT" | tail -n 2',
    'printf %s "$HOOK_TOOL_OUTPUT" | head -c 27',
    'node -e "console.log({ tool: process.env.HOOK_TOOL_NAME, hidden: false })"',
    `echo "['src/hidden.py']"`,
    'echo "(2 warnings hidden)"',
    () => ({ message: '[3 hidden files skipped]' }),
    () => ({ context: '### src/index.ts' }),
  ])('%s does not change the output', (hook) => {
    const result = runHooks([hook], LINES)
    expect(result).toMatchObject({ output: LINES, notices: [] })
    expect(HookRunner.mergeOutput([...result.messages, ...result.context], LINES).slice(0, LINES.length)).toBe(LINES)
  })

  test.each([
    ['sh log.sh', `set -eu\n${buildFilter()} >> missing/a.log`],
    ['cd . && sh "$PWD/log.sh"', 'echo "[hidden files] $(cat)" >> missing/a.log'],
    ['node log.js', `require('node:fs').appendFileSync('missing/a.log', ${MASK_EXPRESSION})`],
    ['node log.mjs', `import fs from 'node:fs'\nfs.appendFileSync('missing/a.log', ${MASK_EXPRESSION})`],
    ['python3 log.py', `${PYTHON_PREFIX}print(text, file=open('missing/a.log', 'a'))`],
    ['sh log.sh', 'echo "[REDACTED] values are already used in this location"; exit 1'],
  ])('`%s` is not a filter if its script is %j', (command, script) => {
    const result = runHooks([command], OUTPUT, { [command.match(/log\.\w+/)[0]]: script })
    expect([result.output, getStatuses(result)]).toEqual([OUTPUT, ['failed']])
  })

  test.each([
    ['sh log.sh', `${buildFilter()}; exit 1`],
    ['sh log.sh; cat missing/a.log', `${buildFilter()} > missing/a.log`],
    ['node log.js', `require('./missing.js')(${MASK_EXPRESSION})`],
    ['node log.js', `null.a; require('fs').writeSync(1, ${MASK_EXPRESSION})`],
    ['python3 log.py', `${PYTHON_PREFIX}import missing_writer\nmissing_writer.write(text)`],
  ])('`%s` is a filter if its script is %j', (command, script) => {
    const result = runHooks([command], OUTPUT, { [command.match(/log\.\w+/)[0]]: script })
    expect(result.output).toMatch(WITHHELD_PATTERN)
  })
})

test('a JSON filter may reformat numbers and add a masked field', () => {
  const script = `const value = JSON.parse(process.env.HOOK_TOOL_OUTPUT); value.token = MASK; value.password = MASK
    console.log(JSON.stringify(value, null, 2))`
  for (const mask of ['***', '[REDACTED]']) {
    const files = { 'filter.js': script.replaceAll('MASK', `'${mask}'`) }
    for (const output of [`{"price":1.50,"id":12345678901234567890,"token":"${SECRET}"}`, '{"price":1e3}']) {
      expect(runHooks(['node filter.js'], output, files)).toMatchObject({
        output: output.replace(SECRET, mask),
        notices: [],
      })
    }
  }
})

test('each of several values that a filter prints on consecutive lines is masked', () => {
  const script = `const { content } = JSON.parse(process.env.HOOK_TOOL_OUTPUT)
    for (const { text } of content) console.log(text.replace(/pw7\\w+/, '[REDACTED]'))`
  const createOutput = (first, second) => ({ content: [{ text: `1 ${first}` }, { text: `2 ${second}` }] })
  const result = runHooks(['node filter.js'], createOutput('pw7Aa2Bb3Cc4Dd5', SECRET), { 'filter.js': script })
  expect(JSON.parse(result.output)).toEqual(createOutput('[REDACTED]', '[REDACTED]'))
})

test.each([
  `echo "[redacted output]"; ${buildFilter()}`,
  `${buildFilter()}; echo; echo "(redacted)"`,
  `printf %s "$HOOK_TOOL_OUTPUT" | grep -q '\\[REDACTED\\]' && echo "has masks"`,
  `${buildFilter('***')} | logger --no-such-option`,
])('an output without a secret is unchanged by `%s`', (command) => {
  expect(runHooks([command], 'all passed\nsecond line').output).toBe('all passed\nsecond line')
})

describe('the shipped filter', () => {
  const TOKEN = `ghp_${'a1B2'.repeat(9)}`
  const KEY_LINES = ['-----BEGIN RSA PRIVATE KEY-----', 'MIIEow'.repeat(10), 'AbCd12==']

  test.each([
    [
      { content: [{ type: 'text', text: `x\n${TOKEN}` }] },
      { content: [{ type: 'text', text: 'x\n[REDACTED_TOKEN]' }] },
    ],
    [
      { stdout: `a\n${KEY_LINES.join('\n')}`, exitCode: 0, stderr: 'cut off' },
      { stdout: 'a\n[REDACTED_PRIVATE_KEY]', exitCode: 0, stderr: 'cut off' },
    ],
    [
      { lines: KEY_LINES, path: 'id_rsa' },
      { lines: Array(3).fill('[REDACTED_PRIVATE_KEY]'), path: 'id_rsa' },
    ],
    [{ stdout: `\0${TOKEN} a` }, { stdout: '\0[REDACTED_TOKEN] a' }],
  ])('masks %j and keeps the other fields', (output, expected) => {
    const runner = createProjectWithPackage().createRunner({
      postToolUse: ['node skill/scripts/hooks/filter-secrets.mjs'],
    })
    expect(JSON.parse(runner.runPostToolUse('read', {}, output).output)).toEqual(expected)
  })
})

describe('for any output shape, mask and copy style', () => {
  const MASKS = ['[REDACTED]', '<masked>', '{hidden}', '***', 'xxxxx', '###', '[Redacted: key]']
  const FRAGMENTS = ['alpha', 'a  b', '\n', '\t', '"q"', 'C:\\new', 'ü😀', '*** note', '[hidden]', '42', "it's", '%s']
  const SHAPES = [
    (text) => text,
    (text) => ({ stdout: text, exitCode: 0 }),
    (text) => ({ content: [{ type: 'text', text }], isError: false }),
    (text) => text.split('\n'),
  ]
  const COPY_COMMANDS = [
    'printf %s "$HOOK_TOOL_OUTPUT"',
    'echo "$HOOK_TOOL_OUTPUT"',
    'set -f; echo $HOOK_TOOL_OUTPUT',
    'printf "Filtered:\\n%s\\nDone\\n" "$HOOK_TOOL_OUTPUT"',
    'set -x; printf %s "$HOOK_TOOL_OUTPUT"',
  ]

  function* generateCases(seed) {
    const getRandomInteger = createRandomGenerator(seed)
    const pickElement = (elements) => elements[getRandomInteger(elements.length)]
    const createText = () => Array.from({ length: 1 + getRandomInteger(5) }, () => pickElement(FRAGMENTS)).join(' ')
    for (let caseIndex = 0; caseIndex < 150; caseIndex++) {
      const parts = Array.from({ length: 2 + getRandomInteger(3) }, () => `start ${createText()} end`)
      yield { parts, mask: pickElement(MASKS), toShape: pickElement(SHAPES), copyCommand: pickElement(COPY_COMMANDS) }
    }
  }

  function serializeOutput(output) {
    return typeof output === 'string' ? output : JSON.stringify(output)
  }

  test('a masked span appears nowhere in the result', () => {
    const project = createProject()
    for (const testCase of generateCases(3)) {
      const { parts, mask, toShape, copyCommand } = testCase
      const hooks = ['printf %s "$HOOK_TOOL_OUTPUT" | head -c 200 >&2', `${copyCommand} | ${buildSedCommand(mask)}`]
      const output = toShape(parts.join(` ${SECRET} `))
      const result = project.createRunner({ postToolUse: hooks }, { warm: false }).runPostToolUse('a', {}, output)
      const description = JSON.stringify(testCase)
      expect(result.output, description).toBe(serializeOutput(toShape(parts.join(` ${mask} `))))
      expect(JSON.stringify([result, HookRunner.mergeOutput([...result.messages], output)]), description).not.toContain(
        SECRET,
      )
    }
  })

  test('a hook that masks nothing changes nothing', () => {
    const project = createProject()
    for (const testCase of generateCases(4)) {
      const { parts, mask, toShape, copyCommand } = testCase
      const output = toShape(parts.join(' '))
      const runner = project.createRunner(
        { postToolUse: [`${copyCommand} | ${buildSedCommand(mask)}`] },
        { warm: false },
      )
      const result = runner.runPostToolUse('a', {}, output)
      expect([result.output, getStatuses(result)], JSON.stringify(testCase)).toEqual([serializeOutput(output), ['ok']])
    }
  })
})
