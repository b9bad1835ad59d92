import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'

const SUPPORTS_REFTABLE = spawnSync('git', ['init', '-h'], { encoding: 'utf8' }).stdout.includes('--ref-format')

/** Creates a git repository with one commit, and a runner that commits every second turn. */
function createRepository({ initArgs = [], runnerEnv } = {}) {
  const project = createProject({
    edited: '1',
    staged: '1',
    dirty: '1',
    deleted: '1',
    '~/.gitconfig': '[user]\nname = Test\nemail = test@example.com',
  })
  const env = { ...process.env, ...project.env }
  const runGit = (...args) => execFileSync('git', args, { cwd: project.cwd, env, encoding: 'utf8', stdio: 'pipe' })
  runGit('init', ...initArgs)
  runGit('add', '.')
  runGit('commit', '-m', 'first')

  const runner = project.createRunner({}, { builtins: { 'auto-commit': { everyTurns: 2 } }, env: runnerEnv })
  const completeTurn = (...editedFiles) => runner.run('TurnComplete', { editedFiles })
  return { project, runGit, completeTurn }
}

test("commits only the turns' edited files, and keeps the user's staged changes", () => {
  const { project, runGit, completeTurn } = createRepository()
  for (const file of ['edited', 'staged', 'dirty', 'new *', 'new too']) project.writeFile(file, '2')
  fs.rmSync(project.resolvePath('deleted'))
  runGit('add', 'staged')
  project.writeFile('staged', '3')

  completeTurn('edited', 'staged', '../outside')
  expect(runGit('rev-list', '--count', 'HEAD')).toBe('1\n')

  completeTurn(project.resolvePath('new *'), 'deleted')
  expect(runGit('show', '--name-status', '--format=')).toBe('D\tdeleted\nM\tedited\nA\tnew *\n')
  expect(runGit('status', '--short')).toBe(' M dirty\nMM staged\n?? "new too"\n')
  expect(runGit('show', ':staged')).toBe('2')
})

test.each(['MERGE_HEAD', 'rebase-merge/head-name'])('does not commit while .git/%s exists', (markerFile) => {
  const { project, runGit, completeTurn } = createRepository()
  project.writeFile('edited', '2')
  project.writeFile(`.git/${markerFile}`, runGit('rev-parse', 'HEAD'))
  completeTurn('edited')
  expect(completeTurn().notices).toEqual([expect.stringContaining('in progress')])
  expect(runGit('rev-list', '--count', 'HEAD')).toBe('1\n')

  const [topLevelEntry] = markerFile.split('/')
  fs.rmSync(project.resolvePath(`.git/${topLevelEntry}`), { recursive: true })
  expect(completeTurn().notices).toEqual([expect.stringContaining('committed 1 file')])
})

test('a commit that git rejects leaves the index unchanged', () => {
  const { project, runGit, completeTurn } = createRepository()
  project.writeFile('.git/hooks/pre-commit', '#!/bin/sh\nexit 1')
  project.writeFile('new', '')
  completeTurn('new')
  expect(completeTurn().hooks[0].status).toBe('failed')
  expect(runGit('status', '--short')).toBe('?? new\n')
})

describe.each(SUPPORTS_REFTABLE ? ['files', 'reftable'] : ['files'])('with refs stored as %s', (refFormat) => {
  /** Adds the branch `side` with two commits. The first conflicts with the last commit of the current branch. */
  function createRepositoryWithBranch() {
    const repository = createRepository({ initArgs: SUPPORTS_REFTABLE ? [`--ref-format=${refFormat}`] : [] })
    function commitFile(file, content) {
      repository.project.writeFile(file, content)
      repository.runGit('commit', '-am', content)
    }
    repository.runGit('checkout', '-b', 'side')
    commitFile('dirty', 'side 1')
    commitFile('staged', 'side 2')
    repository.runGit('checkout', '-')
    commitFile('dirty', 'main')
    return repository
  }

  test.each([
    ['git revert --no-commit HEAD', 'a revert'],
    ['git cherry-pick side~1; git add dirty', 'a cherry-pick'],
    ['git cherry-pick side~1 side; git commit -am resolved', 'a cherry-pick or revert'],
    ['git cherry-pick --no-commit side', 'cherry-pick'],
    ['git merge --squash -X ours side', 'a squash merge'],
    ['git checkout --detach', 'HEAD is detached'],
  ])('waits after `%s`', (script, expectedReason) => {
    const { project, runGit, completeTurn } = createRepositoryWithBranch()
    spawnSync('sh', ['-c', script], { cwd: project.cwd, env: { ...process.env, ...project.env } })
    project.writeFile('edited', '2')
    const readState = () => [runGit('rev-parse', 'HEAD'), runGit('status'), project.hasFile('.git/SQUASH_MSG')]
    const stateBefore = readState()
    completeTurn('edited')
    expect(completeTurn().notices).toEqual([expect.stringContaining(expectedReason)])
    expect(readState()).toEqual(stateBefore)
  })
})

test('a file in a nested repository is skipped with a notice', () => {
  const { project, runGit, completeTurn } = createRepository()
  runGit('init', 'nested')
  for (const file of ['edited', 'nested/src/file']) project.writeFile(file, '2')
  completeTurn('edited', 'nested/src/file')
  expect(completeTurn().notices).toEqual([
    'auto-commit skipped nested/src/file: it is in a nested repository',
    expect.stringContaining('committed 1 file'),
  ])
})

test.each(['LITERAL', 'GLOB', 'NOGLOB', 'ICASE'])(
  'GIT_%s_PATHSPECS does not change which files are committed',
  (mode) => {
    const { project, runGit, completeTurn } = createRepository({ runnerEnv: { [`GIT_${mode}_PATHSPECS`]: '1' } })
    for (const file of ['edited', 'd*', 'dirty']) project.writeFile(file, '2')
    completeTurn('edited', 'd*')
    completeTurn()
    expect(runGit('show', '--name-only', '--format=')).toBe('d*\nedited\n')
  },
)
