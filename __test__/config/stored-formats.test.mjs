// State written by a released version must stay readable. fixtures/stored-v1/README.md describes the files.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'

const FIXTURE_DIRECTORY = path.join(import.meta.dirname, '../fixtures/stored-v1')
const PROJECT_PLACEHOLDER = '{{PROJECT_DIRECTORY}}'

/** Each batched webhook's part of the spool identity: its name, or else its canonical definition. */
const SPOOL_KEYS = {
  named: 'named-batch',
  unnamed:
    '{"batch_size":100,"flush_interval_ms":600000,"headers":{"X-Team":"platform"},"retries":0,"url":"${SERVER_URL}/unnamed"}',
}

/** The name of a trust file or a spool directory: the first 32 hex digits of the SHA-256 of the NUL-joined parts. */
function computeStoredName(...parts) {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 32)
}

function readStateFixture(file, project) {
  const text = fs.readFileSync(path.join(FIXTURE_DIRECTORY, 'state', file), 'utf8')
  return project ? text.replaceAll(PROJECT_PLACEHOLDER, project.cwd) : text
}

function parseJsonLines(text) {
  const lines = text.trimEnd().split('\n')
  return lines.map((line) => JSON.parse(line))
}

/** Copies the fixture's project, trust list and logs to a temporary project. The spool is restored separately. */
async function restoreProject() {
  const server = await startServer()
  const project = createProject()
  project.env.SERVER_URL = server.url
  fs.cpSync(path.join(FIXTURE_DIRECTORY, 'project'), project.cwd, { recursive: true })

  const trustFile = path.join(project.stateDir, 'trust', `${computeStoredName(project.cwd)}.json`)
  fs.mkdirSync(path.dirname(trustFile), { recursive: true })
  fs.writeFileSync(trustFile, readStateFixture('trust.json', project))
  for (const file of ['runs.jsonl', 'records.jsonl']) {
    fs.writeFileSync(path.join(project.stateDir, file), readStateFixture(file, project))
  }

  const loadRunner = () => project.loadRunner({ trustProject: false, claude: true })
  return { project, server, trustFile, loadRunner }
}

describe('the trust list', () => {
  const storedEntries = JSON.parse(readStateFixture('trust.json')).entries

  test('still trusts every hook', async () => {
    const { loadRunner } = await restoreProject()
    const runner = loadRunner()
    const hooks = runner.list().filter(({ scope }) => scope === 'project')
    const inactiveHooks = hooks.filter(({ state }) => state !== 'active')

    expect(runner.diagnostics()).toEqual([])
    expect(hooks).toHaveLength(storedEntries.filter(({ name }) => name !== 'settings').length)
    expect(new Set(hooks.map(({ dialect }) => dialect))).toEqual(
      new Set(['skill', 'atomcode-json', 'atomcode-toml', 'auracode', 'claude']),
    )
    expect(Object.fromEntries(inactiveHooks.map(({ name, state }) => [name, state]))).toEqual({
      'skill-disabled': 'disabled',
      'json-disabled': 'disabled',
      'toml-disabled': 'disabled',
      'yaml-disabled': 'disabled',
    })
  })

  test("still trusts Claude Code's `env` and `disableAllHooks` settings", async () => {
    const { loadRunner } = await restoreProject()
    expect(loadRunner().run('Notification')).toMatchObject({ messages: ['project 1 local'], notices: [] })
  })

  test('gets the same hashes when the project is trusted again', async () => {
    const { project, trustFile } = await restoreProject()
    const { stdout, code } = await project.runCli(['trust', '--yes', '--json'])
    expect(code).toBe(0)
    expect(JSON.parse(stdout).trusted.filter(({ isNew }) => isNew)).toEqual([])

    const { entries } = JSON.parse(fs.readFileSync(trustFile, 'utf8'))
    expect(entries.map(({ hash }) => hash)).toEqual(storedEntries.map(({ hash }) => hash))
  })

  test('gains content hashes at the first load, and keeps every field that format 1 reads', async () => {
    const { project, trustFile } = await restoreProject()
    project.loadWithTrustList()
    const list = JSON.parse(fs.readFileSync(trustFile, 'utf8'))
    expect(list).toMatchObject({ version: 1, formatVersion: 2, project: project.cwd, entries: storedEntries })
    for (const { contentHash } of list.entries) expect(contentHash).toMatch(/^[\da-f]{64}$/)
  })

  // `bash` and `run_command` are aliases of `Bash` for Claude Code matchers only.
  const TOOL_NAMES = [
    'write_file',
    'overwrite_file',
    'delete',
    'search',
    'deploy_app',
    'migrate',
    'migrate_all',
    'rename_file',
    'Bash',
    'bash',
    'run_command',
    'Grep',
    'BashOutput',
    'mcp__db__delete_row',
    'mcp__db__read',
    'read_file',
  ]

  test.each([
    ['scripts/skill-guard.sh', ['write_file', 'delete']],
    ['scripts/exec-form.cjs', ['search']],
    ['scripts/json-guard.sh', ['deploy_app']],
    ['.atomcode/hooks/toml-guard.sh', ['migrate']],
    ['scripts/yaml-guard.sh', ['rename_file']],
    ['.claude/hooks/names-guard.sh', ['Bash', 'bash', 'run_command', 'Grep']],
    ['.claude/hooks/regex-guard.sh', ['mcp__db__delete_row']],
  ])('a change to %s returns "ask" for exactly %j', async (script, expectedToolNames) => {
    const { project, loadRunner } = await restoreProject()
    project.writeFile(script, `${project.readFile(script)}\n`)
    const runner = loadRunner()
    for (const toolName of TOOL_NAMES) {
      const expectedDecision = expectedToolNames.includes(toolName) ? 'ask' : 'none'
      expect(runner.runPreToolUse(toolName, { command: 'ls' }).decision, toolName).toBe(expectedDecision)
    }
  })

  test('a change to the script of a fail-closed filter withholds the output of the matching tools', async () => {
    const { project, loadRunner } = await restoreProject()
    project.writeFile('scripts/skill-filter.sh', 'true')
    const runner = loadRunner()
    expect(runner.runPostToolUse('read_file', {}, 'text').output).toContain('withheld')
    expect(runner.runPostToolUse('write_file', {}, 'text').output).toBe('text')
  })
})

describe('the logs', () => {
  test('`hook-runner log` shows every stored run', async () => {
    const { project } = await restoreProject()
    const storedRuns = parseJsonLines(readStateFixture('runs.jsonl', project))
    expect(storedRuns).toHaveLength(18)

    const jsonOutput = await project.runCli(['log', '--json'])
    expect(jsonOutput.code).toBe(0)
    expect(JSON.parse(jsonOutput.stdout)).toEqual(storedRuns)

    const tableOutput = await project.runCli(['log'])
    const rows = tableOutput.stdout.trimEnd().split('\n').slice(1)
    expect(tableOutput.code).toBe(0)
    expect(rows).toHaveLength(storedRuns.length)
    for (const [index, { event, toolName = '', name, status, cause = '' }] of storedRuns.entries()) {
      for (const cell of [event, toolName, name, status, cause]) expect(rows[index]).toContain(cell)
    }
  })

  test.each([
    ['runs.jsonl', (line) => line.name === 'skill-guard'],
    ['records.jsonl', (line) => line.toolName === 'write_file'],
  ])('a new line of %s follows the stored lines and has their fields', async (file, isComparableLine) => {
    const { project, loadRunner } = await restoreProject()
    const runner = loadRunner()
    runner.run('TurnStart', { turnNumber: 1 })
    runner.runPreToolUse('write_file', { path: 'a.txt' }, { toolUseId: 'write_file-1' })

    const storedLines = parseJsonLines(readStateFixture(file, project))
    const lines = parseJsonLines(fs.readFileSync(path.join(project.stateDir, file), 'utf8'))
    expect(lines.slice(0, storedLines.length)).toEqual(storedLines)

    const expected = { ...storedLines.find(isComparableLine), time: expect.any(String), sessionId: expect.any(String) }
    if ('durationMs' in expected) expected.durationMs = expect.any(Number)
    expect(lines.slice(storedLines.length).find(isComparableLine)).toMatchObject(expected)
  })
})

describe('the spool', () => {
  test.each([
    { webhook: 'named', sentCount: 2, unsentCount: 4 },
    { webhook: 'unnamed', sentCount: 0, unsentCount: 17 },
  ])('delivers the unsent events of the $webhook webhook in order', async ({ webhook, sentCount, unsentCount }) => {
    const { project, server, loadRunner } = await restoreProject()
    const configFile = project.resolvePath('.atomcode/hooks/hooks.toml')
    const spoolName = computeStoredName(configFile, SPOOL_KEYS[webhook], `${server.url}/${webhook}`)
    const spoolDirectory = path.join(project.stateDir, 'spool', spoolName)
    fs.cpSync(path.join(FIXTURE_DIRECTORY, 'state/spool', webhook), spoolDirectory, { recursive: true })

    const listSegments = () => fs.globSync('*.events', { cwd: spoolDirectory }).toSorted()
    const storedEvents = []
    for (const segment of listSegments()) {
      const linesAfterHeader = parseJsonLines(readStateFixture(`spool/${webhook}/${segment}`)).slice(1)
      storedEvents.push(...linesAfterHeader)
    }
    expect(storedEvents).toHaveLength(sentCount + unsentCount)

    await loadRunner().flush()
    const requests = await server.listRequests()
    expect(new Set(requests.map(({ url }) => url))).toEqual(new Set([`/${webhook}`]))
    expect(await server.listAcceptedEvents()).toEqual(storedEvents.slice(sentCount))
    expect(listSegments()).toEqual([])
  })
})
