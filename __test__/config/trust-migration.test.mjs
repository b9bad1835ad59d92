// Trust lists of format 1, whose hashes cover only the scripts that a command names.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { createTrustedProject } from '../support/cli.mjs'
import { JSON_CONFIG } from '../support/configs.mjs'
import { getDecision } from '../support/hooks.mjs'

const FILES = { [JSON_CONFIG]: { preToolUse: ['sh main.sh'] }, 'main.sh': '. ./rules.sh', 'rules.sh': 'exit 2' }

/** Trusts `files`, then removes every key that format 1 does not have. */
async function createFormat1Project(files = FILES) {
  const project = await createTrustedProject(files)
  const trustDirectory = path.join(project.stateDir, 'trust')
  const trustFile = path.join(trustDirectory, fs.readdirSync(trustDirectory)[0])
  const readList = () => JSON.parse(fs.readFileSync(trustFile, 'utf8'))
  const newKeys = new Set(['formatVersion', 'contentHash', 'isFilter', 'userFilterHash'])
  fs.writeFileSync(
    trustFile,
    JSON.stringify(readList(), (key, value) => (newKeys.has(key) ? undefined : value)),
  )
  return { project, trustFile, readList }
}

test('an entry stays trusted, and covers sourced files after the first load', async () => {
  const { project, readList } = await createFormat1Project()
  expect(getDecision(project.loadWithTrustList())).toBe('deny')
  expect(readList().formatVersion).toBe(2)

  project.writeFile('rules.sh', 'exit 0')
  expect(getDecision(project.loadWithTrustList())).toBe('ask')
})

test('an entry whose script differs at the first load is migrated once the script is restored', async () => {
  const { project } = await createFormat1Project()
  project.writeFile('main.sh', 'exit 0')
  const runner = project.loadWithTrustList()
  expect(getDecision(runner)).toBe('ask')
  project.writeFile('main.sh', FILES['main.sh'])
  expect(getDecision(runner)).toBe('deny')
})

test("the project scripts of a user's hooks stay trusted", async () => {
  const { project } = await createFormat1Project({ [JSON_CONFIG]: { stop: ['true'] }, 'check.sh': 'exit 2' })
  project.writeFile('~/.atomcode/hooks.json', { preToolUse: ['sh check.sh'] })
  expect(getDecision(project.loadWithTrustList())).toBe('deny')
})

test("the scripts of a user's hooks stay trusted if the first load is in a subdirectory", async () => {
  const files = { [JSON_CONFIG]: { stop: ['true'] }, '.git/HEAD': '', 'check.sh': 'exit 2', 'src/a': '' }
  const { project } = await createFormat1Project(files)
  project.writeFile('~/.atomcode/hooks.json', { preToolUse: ['sh check.sh'] })
  expect(getDecision(project.loadWithTrustList({ cwd: project.resolvePath('src') }))).toBe('deny')
  expect(getDecision(project.loadWithTrustList())).toBe('deny')
})

test.each([
  ['sh mask.sh', 'withheld'],
  [{ name: 'mask', command: 'sh mask.sh', onFailure: 'deny' }, 'withheld'],
  [{ name: 'log', command: 'true' }, 'text'],
])('the post-tool hook %j is reported if it is removed before the first load', async (hook, output) => {
  const script = `echo "$HOOK_TOOL_OUTPUT" | sed 's/sk-.*/[REDACTED]/'`
  const { project } = await createFormat1Project({ [JSON_CONFIG]: { postToolUse: [hook] }, 'mask.sh': script })
  project.removeFile(JSON_CONFIG)
  expect(project.loadWithTrustList().runPostToolUse('a', {}, 'text')).toMatchObject({
    output: expect.stringContaining(output),
    notices: [expect.stringContaining('was removed')],
  })
})

test('a trusted entry that is now invalid is reported by its error', async () => {
  const { project } = await createFormat1Project()
  project.writeFile(JSON_CONFIG, { preToolUse: [{ command: 'sh main.sh', retries: 2 }] })
  const { decision, notices } = project.loadWithTrustList().runPreToolUse('bash', '{}')
  expect(decision).toBe('ask')
  expect(notices[0]).toContain('its config is invalid')
  expect(notices.join()).not.toContain('hook-runner trust')
})

test('if the list cannot be written, the runner keeps the migrated hashes in memory', async () => {
  const { project, readList } = await createFormat1Project()
  // Unlike a permission bit, a file in the place of the lock directory also stops root.
  const lockDirectory = path.join(project.stateDir, 'trust-locks')
  fs.rmSync(lockDirectory, { recursive: true })
  fs.writeFileSync(lockDirectory, '')
  const runner = project.loadWithTrustList()
  expect(runner.runPreToolUse('bash', '{}')).toMatchObject({ decision: 'deny', notices: [] })
  expect(readList().formatVersion).toBeUndefined()

  project.writeFile('rules.sh', 'exit 0')
  runner.reload()
  expect(getDecision(runner)).toBe('ask')
})

test('concurrent first loads all see a trusted guard, and leave one valid list', async () => {
  const { project, trustFile, readList } = await createFormat1Project()
  const source = "console.log(HookRunner.load().runPreToolUse('bash', '{}').decision)"
  const outputs = await Promise.all(Array.from({ length: 6 }, () => project.runHost(source)))
  expect(outputs.map(({ stdout }) => stdout)).toEqual(Array(6).fill('deny\n'))
  expect(readList()).toMatchObject({ formatVersion: 2, entries: [{ contentHash: expect.any(String) }] })
  expect(fs.readdirSync(path.dirname(trustFile))).toHaveLength(1)
})

test('a list that requires a newer release fails closed, and is not rewritten', async () => {
  const filter = { command: 'echo masked', replacesOutput: true }
  const { project, trustFile, readList } = await createFormat1Project({
    [JSON_CONFIG]: { preToolUse: ['true'], postToolUse: [filter] },
  })
  fs.writeFileSync(trustFile, JSON.stringify({ ...readList(), version: 3 }))
  const runner = project.loadWithTrustList()
  expect(getDecision(runner)).toBe('ask')
  expect(runner.runPostToolUse('a', {}, 'text').output).toContain('withheld')
  expect(readList().version).toBe(3)
})
