// A filter is a PostToolUse hook that prints a redacted copy of the tool output.
import { describe, expect, test } from 'vitest'
import { API_KEY, getStatuses } from '../support/hooks.mjs'
import { MODES, createRunnerForMode } from '../support/modes.mjs'
import { HookRunner } from '../support/package.mjs'
import { createProject } from '../support/project.mjs'

function buildFilterScript(pattern, marker) {
  return `console.log(process.env.HOOK_TOOL_OUTPUT.replace(${pattern}, '${marker}'))\nprocess.exit(0)`
}

const FILTER_SCRIPTS = {
  'keys.mjs': buildFilterScript('/sk-\\w{32,}/g', '[REDACTED_API_KEY]'),
  'pins.mjs': buildFilterScript('/pin=\\d+/g', '[REDACTED]'),
}

describe.each(MODES)('%s', (mode) => {
  test.each([1_000, 5_000_000])('filters redact every secret in %d bytes of output', async (byteCount) => {
    const line = `${API_KEY} pin=1234 ${'x'.repeat(200)}\n`
    const output = `\ufeff  start\n${line.repeat(byteCount / line.length)}`
    const outputWithoutKeys = output.replaceAll(API_KEY, '[REDACTED_API_KEY]')
    const cases = [
      { hooks: ['node keys.mjs'], expected: outputWithoutKeys },
      { hooks: ['node pins.mjs', 'node keys.mjs'], expected: outputWithoutKeys.replaceAll('pin=1234', '[REDACTED]') },
    ]
    for (const { hooks, expected } of cases) {
      const runner = createRunnerForMode(mode, createProject(FILTER_SCRIPTS), { postToolUse: hooks })
      const result = await runner.runPostToolUse('read', '{}', output)
      expect(getStatuses(result)).toEqual(hooks.map(() => 'modified'))
      // Compared with `===`, so that a failure does not print a diff of 5 MB.
      expect(result.output === expected).toBe(true)
      expect(HookRunner.mergeOutput(result.messages, result.output) === expected).toBe(true)
      expect(HookRunner.mergeOutput(result.messages, output) === expected).toBe(true)
    }
  })
})

test("a redaction also applies to earlier hooks' copies and quotes of the output", () => {
  const hooks = ['echo "$HOOK_TOOL_OUTPUT"', 'echo "saw $HOOK_TOOL_OUTPUT"', 'node keys.mjs']
  const runner = createProject(FILTER_SCRIPTS).createRunner({ postToolUse: hooks })
  const { messages, output } = runner.runPostToolUse('read', '', `key ${API_KEY}`)
  expect(HookRunner.mergeOutput(messages, output)).toBe(
    'key [REDACTED_API_KEY]\n\nHook feedback:\nsaw key [REDACTED_API_KEY]',
  )
})

test('a redaction that changes other text adds a notice, or withholds the output with onFailure: deny', () => {
  const command = `printf %s "$HOOK_TOOL_OUTPUT" | sed 's/sk-[a-z0-9]*/[REDACTED]/; s/end/END/'`
  function runFilter(onFailure) {
    const runner = createProject().createRunner({ postToolUse: [{ command, onFailure }] })
    return runner.runPostToolUse('a', '', `key ${API_KEY} end`)
  }
  expect(runFilter('warn').notices).toEqual([expect.stringContaining('was not used')])
  expect(runFilter('deny').output).toContain('withheld')
})

test('mergeOutput formats feedback as hook-runner.mjs does', () => {
  expect(HookRunner.mergeOutput([], 'out')).toBe('out')
  expect(HookRunner.mergeOutput(['out'], 'out\n')).toBe('out\n')
  expect(HookRunner.mergeOutput(['a', 'b'], 'out')).toBe('out\n\nHook feedback:\na\nb')
  expect(HookRunner.mergeOutput(['a'], ' ', true)).toBe('Hook feedback (denied):\na')
  expect(HookRunner.mergeOutput(['found [REDACTED]'], 'out')).toBe('out\n\nHook feedback:\nfound [REDACTED]')
})
