import { expect, test } from 'vitest'
import { buildNodeHandler, createClaudeRunner } from '../support/claude.mjs'
import { API_KEY } from '../support/hooks.mjs'

test('hooks run in parallel, and their output is merged in config order', () => {
  // A barrier: each hook waits until all four have started, so sequential execution would time out.
  const buildBarrierHandler = (name, delaySeconds) => ({
    command: `echo >>started; until [ $(wc -l <started) -ge 4 ]; do sleep 0.01; done; sleep ${delaySeconds}; echo ${name} >&2; exit 2`,
    timeout: 20,
  })
  const runner = createClaudeRunner('PreToolUse', [
    buildBarrierHandler('a', 0.2),
    buildBarrierHandler('b', 0),
    buildBarrierHandler('c', 0.1),
    buildBarrierHandler('d', 0),
  ])
  expect(runner.runPreToolUse('Bash', {})).toMatchObject({ reason: 'a', messages: ['a', 'b', 'c', 'd'] })
})

test.each([
  [0, 0.2],
  [0.2, 0],
])('two output rewrites both apply, with delays of %d s and %d s', (firstDelay, secondDelay) => {
  function buildRedactingHandler(secret, delaySeconds) {
    const output = `{ hookSpecificOutput: { updatedToolOutput: payload.tool_response.replace('${secret}', '*') } }`
    return buildNodeHandler(`(child_process.execSync('sleep ${delaySeconds}'), ${output})`)
  }
  const runner = createClaudeRunner('PostToolUse', [
    buildRedactingHandler(API_KEY, firstDelay),
    'true',
    buildRedactingHandler('pin', secondDelay),
  ])
  expect(runner.runPostToolUse('Read', {}, `${API_KEY} pin`).output).toBe('* *')
})

test('a hook that ran in parallel with a filter does not reintroduce the redacted secret', () => {
  const buildFilterHandler = (secret) => ({
    command: 'node',
    args: ['-p', `JSON.parse(fs.readFileSync(0)).tool_response.replace('${secret}', '[REDACTED]')`],
  })
  const quotingHandler = buildNodeHandler(
    '{ hookSpecificOutput: { additionalContext: `saw ${payload.tool_response}` } }',
  )
  const runner = createClaudeRunner('PostToolUse', [
    buildFilterHandler(API_KEY),
    buildFilterHandler('1234'),
    quotingHandler,
  ])
  const { messages, context, output } = runner.runPostToolUse('Read', {}, `${API_KEY} pin 1234`)
  expect(messages).toEqual(['[REDACTED] pin [REDACTED]'])
  expect(context).toEqual(['saw [REDACTED] pin [REDACTED]'])
  expect(output).toBe('[REDACTED] pin [REDACTED]')
})
