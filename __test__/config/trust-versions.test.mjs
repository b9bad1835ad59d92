// Removed hooks, earlier trusted versions, and linked worktrees.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { createTrustedProject } from '../support/cli.mjs'
import { JSON_CONFIG, YAML_CONFIG } from '../support/configs.mjs'
import { getDecision } from '../support/hooks.mjs'
import { waitUntil } from '../support/wait.mjs'

const GUARD = { name: 'guard', matcher: 'bash', command: 'sh guard.sh' }
const LOGGER = { name: 'logger', command: 'true' }
const FILES = { [JSON_CONFIG]: { preToolUse: [GUARD], postToolUse: [LOGGER] }, 'guard.sh': 'exit 2' }

function replaceConfigWithLink(project, target) {
  project.removeFile(JSON_CONFIG)
  fs.symlinkSync(project.resolvePath(target), project.resolvePath(JSON_CONFIG))
}

describe('a trusted guard', () => {
  test.each([
    ['is removed', (project) => project.writeFile(JSON_CONFIG, { postToolUse: [LOGGER] })],
    ['is removed with its file', (project) => project.removeFile(JSON_CONFIG)],
    ['is in a file that becomes a dangling link', (project) => replaceConfigWithLink(project, 'absent')],
    [
      "is in a file that becomes a link to the user's",
      (project) => {
        project.writeFile('~/.atomcode/hooks.json', {})
        replaceConfigWithLink(project, '~/.atomcode/hooks.json')
      },
    ],
  ])('that %s returns "ask" for the calls that it covered', async (_, removeGuard) => {
    const project = await createTrustedProject(FILES)
    const runner = project.loadWithTrustList()
    removeGuard(project)
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
    await waitUntil(() => getDecision(runner) !== 'deny')
    expect(getDecision(runner)).toBe('ask')
    expect(getDecision(runner, 'read')).toBe('none')
    expect(getDecision(project.loadRunner({ trustProject: true }))).toBe('none')
  })

  test.each([[['trust', '--yes']], [['untrust']]])('that is removed stops asking after %j', async (args) => {
    const project = await createTrustedProject(FILES)
    project.removeFile(JSON_CONFIG)
    const runner = project.loadWithTrustList()
    await project.runCli(args)
    expect(runner.runPreToolUse('bash', '{}')).toMatchObject({ decision: 'none', notices: [] })
  })

  test('of a dialect that is not loaded does not count as removed', async () => {
    const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] }
    const project = await createTrustedProject({ '.claude/settings.json': { hooks } })
    expect(getDecision(project.loadWithTrustList())).toBe('none')
  })
})

test('removing a logger needs no trust, and removing a filter withholds the output', async () => {
  const filter = { matcher: 'read', command: 'echo masked', replacesOutput: true }
  const project = await createTrustedProject({ [JSON_CONFIG]: { postToolUse: [LOGGER, filter], stop: [LOGGER] } })
  project.writeFile(JSON_CONFIG, {})
  const runner = project.loadWithTrustList({ onFailure: 'deny' })
  expect(runner.runPostToolUse('write', {}, 'text')).toMatchObject({ output: 'text', notices: [], hooks: [] })
  expect(runner.run('Stop')).toMatchObject({ allow: true, notices: [] })
  expect(runner.runPostToolUse('read', {}, 'text').output).toContain('withheld')
})

describe('an earlier trusted version', () => {
  async function createProjectWithVersions(firstFiles, secondFiles) {
    const project = await createTrustedProject(firstFiles)
    const writeFiles = (files) => Object.entries(files).forEach(([file, content]) => project.writeFile(file, content))
    writeFiles(secondFiles)
    await project.trustHooks()
    return { project, writeFiles }
  }

  test('of a script is still trusted, until `untrust`', async () => {
    const { project, writeFiles } = await createProjectWithVersions(FILES, { 'guard.sh': 'exit 0' })
    writeFiles(FILES)
    expect(project.loadWithTrustList().runPreToolUse('bash', '{}')).toMatchObject({ decision: 'deny', notices: [] })

    await project.runCli(['untrust'])
    writeFiles({ 'guard.sh': 'exit 0' })
    await project.trustHooks()
    writeFiles(FILES)
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
  })

  test('that lacks a guard is still trusted, but does not hide an edit of that guard', async () => {
    const firstFiles = { [JSON_CONFIG]: { postToolUse: [LOGGER] } }
    const { project, writeFiles } = await createProjectWithVersions(firstFiles, FILES)
    writeFiles(firstFiles)
    expect(project.loadWithTrustList().runPreToolUse('bash', '{}')).toMatchObject({ decision: 'none', notices: [] })

    for (const editedGuard of [{ ...GUARD, enabled: false }, { ...GUARD, async: true }, 'true']) {
      writeFiles({ [JSON_CONFIG]: { preToolUse: [editedGuard], postToolUse: [LOGGER] } })
      expect(getDecision(project.loadWithTrustList()), JSON.stringify(editedGuard)).toBe('ask')
    }
  })

  test('that has only a logger does not hide the removal of the config', async () => {
    const { project, writeFiles } = await createProjectWithVersions({ [JSON_CONFIG]: { stop: [LOGGER] } }, FILES)
    writeFiles({ [JSON_CONFIG]: {} })
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
    project.removeFile(JSON_CONFIG)
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
  })

  test('returns "ask" if its guard is edited and the newest version has none', async () => {
    const { project, writeFiles } = await createProjectWithVersions(FILES, { [JSON_CONFIG]: {} })
    writeFiles({ ...FILES, 'guard.sh': 'exit 0' })
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
  })

  test('of each file does not combine into a project without guards', async () => {
    const movedGuard = { [JSON_CONFIG]: {}, [YAML_CONFIG]: 'hooks: { PreToolUse: [exit 2] }' }
    const { project } = await createProjectWithVersions(FILES, movedGuard)
    project.removeFile(YAML_CONFIG)
    expect(getDecision(project.loadWithTrustList())).toBe('ask')
  })
})

describe('a linked worktree', () => {
  async function createWorktree() {
    const project = await createTrustedProject({ ...FILES, 'web/.hooks.json': { stop: ['echo web'] } })
    const worktree = project.resolvePath('../worktree')
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add hooks'], ['worktree', 'add', worktree]]) {
      execFileSync('git', [...identity, ...args], { cwd: project.cwd, stdio: 'ignore' })
    }
    await project.trustHooks('web')
    return { project, worktree }
  }

  test("shares the repository's trust for identical hashes, in each directory", async () => {
    const { project, worktree } = await createWorktree()
    const runner = project.loadWithTrustList({ cwd: path.join(worktree, 'web') })
    expect(runner.runPreToolUse('bash', '{}')).toMatchObject({ decision: 'deny', notices: [] })
    expect(runner.run('Stop').messages).toEqual(['web'])

    fs.writeFileSync(path.join(worktree, 'guard.sh'), 'exit 0')
    expect(getDecision(runner)).toBe('ask')
  })

  test('does not miss the guards of an untracked config, but those of a tracked one', async () => {
    const { project, worktree } = await createWorktree()
    project.writeFile(YAML_CONFIG, 'hooks: { PreToolUse: [exit 2] }')
    await project.trustHooks()
    const runTool = (tool) => project.loadWithTrustList({ cwd: worktree }).runPreToolUse(tool, '{}')
    expect(runTool('read')).toMatchObject({ decision: 'none', notices: [] })

    fs.rmSync(path.join(worktree, JSON_CONFIG))
    expect(runTool('bash').decision).toBe('ask')
  })

  test('shares nothing if the repository does not point back to it', async () => {
    const { project, worktree } = await createWorktree()
    const copyDirectory = `${worktree}-copy`
    fs.cpSync(worktree, copyDirectory, { recursive: true })
    expect(project.loadWithTrustList({ cwd: copyDirectory }).list()[0].state).toBe('untrusted')
  })

  test('`untrust` affects only the worktree', async () => {
    const { project, worktree } = await createWorktree()
    await project.runCli(['untrust', '--cwd', worktree])
    expect(getDecision(project.loadWithTrustList({ cwd: worktree }))).toBe('none')
    expect(getDecision(project.loadWithTrustList())).toBe('deny')

    await project.trustHooks(worktree)
    expect(getDecision(project.loadWithTrustList({ cwd: worktree }))).toBe('deny')
  })
})
