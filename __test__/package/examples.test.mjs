import path from 'node:path'
import { expect, test } from 'vitest'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'
import { runProcess } from '../support/processes.mjs'

/** Runs a file of examples/ and returns the lines of its stdout. */
async function runExample(file) {
  const { stdout } = await runProcess(process.execPath, [path.join(REPOSITORY_DIRECTORY, 'examples', file)])
  return stdout.trim().split('\n')
}

test.each(['ai-sdk.mjs', 'openai-agents.mjs', 'mcp-client.mjs'])(
  '%s denies, asks, rewrites and redacts',
  async (file) => {
    const lines = await runExample(file)
    expect(lines.toSorted()).toEqual([
      'asked: Push?',
      'model sees: KEY=[REDACTED]',
      'model sees: No deleting',
      'model sees: ran git push',
      'model sees: ran whoami',
    ])
  },
)

test('demo.mjs allows, denies and redacts', async () => {
  expect(await runExample('demo.mjs')).toEqual([
    expect.stringMatching(/^passed/),
    expect.stringMatching(/^denied/),
    expect.stringMatching(/^redacted.*=\[REDACTED_API_KEY\]$/),
  ])
})

test("policy-service decides and audits both agents' calls", async () => {
  const lines = await runExample('policy-service/main.mjs')
  const countLines = (pattern) => lines.filter((line) => pattern.test(line)).length
  expect(countLines(/allowed/)).toBe(1)
  expect(countLines(/against policy/)).toBe(2)
  expect(countLines(/^audited/)).toBe(3)
})
