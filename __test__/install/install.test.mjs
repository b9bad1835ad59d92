// Installs the package as a user would. Needs the registries and a Rust build, so only `npm run test:install` runs it.
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, inject, test } from 'vitest'
import { runNpm } from '../support/npm.mjs'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'
import { createProject } from '../support/project.mjs'
import { extractSnippets } from '../support/snippets.mjs'

const MINUTE_MS = 60_000

async function expectReadmeSnippetsToRun(project) {
  const snippets = extractSnippets('README.md')
  expect(snippets).not.toEqual([])
  for (const { scriptName, source, expectedStdout } of snippets) {
    project.writeFile(scriptName, source)
    expect(await project.runNode([scriptName])).toEqual({ stdout: expectedStdout, stderr: '', code: 0 })
  }
}

test('the tarball installs and runs', { timeout: 10 * MINUTE_MS }, async () => {
  const project = createProject({ 'package.json': {} })
  await runNpm(project, ['install', inject('setup').tarballPath])
  await runNpm(project, ['ci'])
  await expectReadmeSnippetsToRun(project)
})

test('a git URL builds from source and runs', { timeout: 30 * MINUTE_MS }, async () => {
  const project = createProject({ 'package.json': {} })
  const env = { CARGO_TARGET_DIR: path.join(project.home, 'target') }
  // npm 12 rejects git dependencies without this flag. npm 11 accepts it too.
  const allowGitFlag = '--allow-git=root'
  await runNpm(project, ['install', allowGitFlag, `git+${pathToFileURL(REPOSITORY_DIRECTORY)}`], env)
  await runNpm(project, ['ci', allowGitFlag], env)
  await expectReadmeSnippetsToRun(project)
  fs.rmSync(env.CARGO_TARGET_DIR, { recursive: true })
})
