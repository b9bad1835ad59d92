// Every guard judges the input that runs.
import { describe, expect, test } from 'vitest'
import { buildClaudeConfig, buildSpecificOutputCommand } from '../support/claude.mjs'
import { buildPrintCommand } from '../support/hooks.mjs'
import { MODES, createRunnerForMode } from '../support/modes.mjs'
import { createProject } from '../support/project.mjs'
import { createRandomGenerator } from '../support/random.mjs'
import { startServer } from '../support/server.mjs'

const GUARD = { name: 'guard', command: 'if grep -q BAD; then exit 2; fi' }
const SAFE_INPUT = { command: 'ok' }

function buildRewriter(command) {
  return { name: 'rewriter', json: true, command: buildPrintCommand({ action: 'modify', args: { command } }) }
}

function buildClaudeRewriter(command, permissionDecision) {
  return buildSpecificOutputCommand('PreToolUse', { permissionDecision, updatedInput: { command } })
}

function listRecords({ hooks }) {
  return hooks.map(({ name, status, recheck }) => `${name} ${status}${recheck ? ' recheck' : ''}`)
}

describe.each(MODES)('%s', (mode) => {
  test('a guard denies the rewrite of a later hook', async () => {
    const rewriter = { ...buildRewriter('BAD'), command: `cat > /dev/null; ${buildRewriter('BAD').command}` }
    const runner = createRunnerForMode(mode, createProject(), { preToolUse: [GUARD, rewriter] })
    const result = await runner.runPreToolUse('bash', SAFE_INPUT)
    expect(result.decision).toBe('deny')
    expect(listRecords(result)).toEqual(['guard ok', 'rewriter modified', 'guard denied recheck'])
  })
})

test("a user's guard denies the rewrite of a project hook with a lower priority", () => {
  const project = createProject({
    '~/.hooks.json': { preToolUse: [GUARD] },
    '~/.auracode/hooks.yaml': `hooks: { PreToolUse: [{ command: '${GUARD.command}', priority: 5 }] }`,
    '.hooks.json': { preToolUse: [{ ...buildRewriter('BAD'), priority: -1 }] },
  })
  expect(project.loadRunner().runPreToolUse('bash', SAFE_INPUT).decision).toBe('deny')
})

test.each([
  ['before', [GUARD.command, buildClaudeRewriter('BAD', 'allow')]],
  ['after', [buildClaudeRewriter('BAD', 'allow'), GUARD.command]],
])('a Claude Code guard %s a parallel sibling denies its rewrite', async (_, handlers) => {
  const runner = createProject().createRunner(buildClaudeConfig('PreToolUse', handlers))
  expect(runner.runPreToolUse('Bash', SAFE_INPUT).decision).toBe('deny')
  expect((await runner.runPreToolUseAsync('Bash', SAFE_INPUT)).decision).toBe('deny')
})

test('a guard whose `if` rule matches only the rewritten input runs on it', () => {
  const handlers = [{ command: 'exit 2', if: 'Bash(rm *)' }, buildClaudeRewriter('rm -r build')]
  const runner = createProject().createRunner(buildClaudeConfig('PreToolUse', handlers))
  expect(runner.runPreToolUse('Bash', SAFE_INPUT).decision).toBe('deny')
})

test('nothing runs twice without a rewrite, or if the rewrite equals the input', () => {
  for (const hooks of [[GUARD], [GUARD, buildRewriter('ok')], [buildRewriter('other'), GUARD]]) {
    const result = createProject().createRunner({ preToolUse: hooks }).runPreToolUse('bash', SAFE_INPUT)
    expect(result.hooks).toHaveLength(hooks.length)
  }
})

test('a recheck counts only decisions, and skips background hooks and the last rewriter', async () => {
  const project = createProject()
  const appendSuffix = ({ input }) => ({ input: { command: `${input.command}!` }, message: 'appended' })
  const runner = project.createRunner({
    preToolUse: [
      { name: 'background', command: 'echo ran >> runs.txt', async: true },
      { name: 'logger', command: 'echo "seen ${HOOK_RECHECK:-0}"' },
      { name: 'first', handler: appendSuffix },
      { name: 'last', handler: appendSuffix },
    ],
  })
  const result = runner.runPreToolUse('bash', SAFE_INPUT)
  await runner.flush()
  expect(result).toMatchObject({
    allow: true,
    input: { command: 'ok!!' },
    messages: ['seen 0', 'appended', 'appended'],
  })
  expect(listRecords(result).filter((record) => record.endsWith('recheck'))).toEqual([
    'logger ok recheck',
    'first ok recheck',
  ])
  expect(project.readFile('runs.txt')).toBe('ran\n')
})

test('a command, a callback and a webhook can tell a recheck from the first run', async () => {
  const server = await startServer()
  const project = createProject()
  const callbackFlags = []
  const runner = project.createRunner({
    preToolUse: [
      'echo "[$HOOK_RECHECK]" >> flags.txt',
      ({ recheck }) => void callbackFlags.push(recheck),
      { url: server.url },
      buildRewriter('other'),
    ],
  })
  expect(runner.runPreToolUse('bash', SAFE_INPUT).allow).toBe(true)
  expect(project.readFile('flags.txt')).toBe('[]\n[1]\n')
  expect(callbackFlags).toEqual([undefined, true])
  const requests = await server.listRequests()
  expect(requests.map(({ headers }) => headers['x-hook-recheck'])).toEqual([undefined, 'true'])
})

test.each([
  ['for an earlier input', 'none', ({ input }) => (input.command === 'ok' ? { decision: 'allow' } : undefined)],
  ['with a different rewrite', 'none', () => ({ decision: 'allow', input: { command: 'mine' } })],
  ['for every input', 'allow', () => ({ decision: 'allow' })],
])('an allow %s gives %s after a later rewrite', (_, expectedDecision, approver) => {
  const runner = createProject().createRunner({ preToolUse: [approver, buildRewriter('other')] })
  expect(runner.runPreToolUse('bash', SAFE_INPUT)).toMatchObject({
    decision: expectedDecision,
    input: { command: 'other' },
  })
})

test('an allow counts for the rewrite that comes with it', () => {
  const runner = createProject().createRunner(buildClaudeConfig('PreToolUse', [buildClaudeRewriter('other', 'allow')]))
  expect(runner.runPreToolUse('Bash', SAFE_INPUT).decision).toBe('allow')
})

test.each([
  ['throws', () => JSON.parse('{')],
  ['returns a number', () => 7],
  ['returns an array', () => []],
])('a mutation by a callback that then %s is discarded', (_, finishCallback) => {
  const laterInputs = []
  function mutateInput({ input }) {
    input.options.force = true
    return finishCallback()
  }
  const runner = createProject().createRunner({
    preToolUse: [mutateInput, ({ input }) => void laterInputs.push(input)],
  })
  const input = { command: 'ok', options: {} }
  const result = runner.runPreToolUse('bash', input)
  expect([input, result.input, ...laterInputs]).toEqual(Array(3).fill({ command: 'ok', options: {} }))
})

test("a mutation by a callback that succeeds is a rewrite, and the caller's object is unchanged", () => {
  const runner = createProject().createRunner({ preToolUse: [GUARD, ({ input }) => void (input.command = 'BAD')] })
  const input = { command: 'ok' }
  expect(runner.runPreToolUse('bash', input).decision).toBe('deny')
  expect(input).toEqual({ command: 'ok' })
})

describe('for any guards and rewriters', () => {
  const WORDS = ['alpha', 'bravo', 'delta', 'gamma']

  /** Each builder returns a config, in its dialect, for a hook that denies `word` or rewrites it to `replacement`. */
  const BUILDERS = {
    callback: {
      buildGuard: (word) => ({ handler: ({ input }) => (input.command === word ? { decision: 'deny' } : undefined) }),
      buildRewriter: (word, replacement) => ({
        handler: ({ input }) => (input.command === word ? { input: { command: replacement } } : undefined),
      }),
    },
    skill: {
      buildGuard: (word) => ({ command: buildConditional(word, 'exit 2') }),
      buildRewriter: (word, command) => ({
        json: true,
        command: buildConditional(word, buildRewriter(command).command),
      }),
    },
    atomcode: {
      buildGuard: (word) => ({ command: buildConditional(word, buildPrintCommand({ action: 'block' })) }),
      buildRewriter: (word, command) => ({ command: buildConditional(word, buildRewriter(command).command) }),
    },
    claude: {
      buildGuard: (word) => ({ type: 'command', command: buildConditional(word, 'exit 2') }),
      buildRewriter: (word, command) => ({
        type: 'command',
        command: buildConditional(word, buildClaudeRewriter(command, 'allow')),
      }),
    },
    auracode: { buildGuard: (word) => ({ command: buildConditional(word, 'exit 1'), short_circuit: true }) },
  }

  function buildConditional(word, command) {
    return `if grep -q ${word}; then ${command}; fi`
  }

  function createRunner(entries) {
    const { claude = [], atomcode = [], auracode = [], skill = [], callback = [] } = entries
    const project = createProject({
      '.claude/settings.json': { hooks: { PreToolUse: [{ hooks: claude }] } },
      '.hooks.json': { hooks: { ...atomcode.map((entry) => ({ ...entry, event: 'pre_tool_use' })) } },
      '.auracode/hooks.yaml': { hooks: { PreToolUse: auracode } },
    })
    const runner = project.loadRunner({ claude: true, warm: false })
    for (const entry of [...skill, ...callback]) runner.register({ ...entry, event: 'PreToolUse' })
    expect(runner.diagnostics()).toEqual([])
    return runner
  }

  test('an allowed input is one that every guard passes', async () => {
    const getRandomInteger = createRandomGenerator(11)
    const pickElement = (elements) => elements[getRandomInteger(elements.length)]
    const counts = { allowedRewrite: 0, deniedRecheck: 0 }
    for (let caseIndex = 0; caseIndex < 60; caseIndex++) {
      const entries = {}
      const deniedWords = []
      for (let hookIndex = 0; hookIndex < 6; hookIndex++) {
        const [dialect, builder] = pickElement(Object.entries(BUILDERS))
        const isGuard = !builder.buildRewriter || hookIndex < 2
        const word = pickElement(WORDS)
        if (isGuard) deniedWords.push(word)
        const entry = isGuard ? builder.buildGuard(word) : builder.buildRewriter(word, pickElement(WORDS))
        entries[dialect] = [...(entries[dialect] ?? []), { ...entry, priority: getRandomInteger(2) }]
      }
      const runner = createRunner(entries)
      for (const command of WORDS) {
        const result = await runner[caseIndex % 2 ? 'runPreToolUse' : 'runPreToolUseAsync']('bash', { command })
        const description = JSON.stringify({ entries, command })
        expect(result.notices, description).toEqual([])
        if (result.allow) expect(deniedWords, description).not.toContain(result.input.command)
        else expect(deniedWords.includes(command) || result.hooks.some(isModified), description).toBe(true)
        if (result.allow && result.input.command !== command) counts.allowedRewrite += 1
        if (!result.allow && result.hooks.at(-1).recheck) counts.deniedRecheck += 1
      }
    }
    expect(Math.min(counts.allowedRewrite, counts.deniedRecheck)).toBeGreaterThan(10)
  })

  function isModified({ status }) {
    return status === 'modified'
  }
})
