// The skill that ships in skills/hook-system.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { API_KEY } from '../support/hooks.mjs'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'
import { createProject, createProjectWithPackage } from '../support/project.mjs'

test('scripts/hook-runner.mjs also runs as the command', async () => {
  function runPreCommand(hookCommands) {
    const args = ['skill/scripts/hook-runner.mjs', 'pre', 'bash', '{}']
    return createProjectWithPackage().runNode(args, { env: { HOOK_PRE: hookCommands } })
  }
  expect(await runPreCommand('echo one, echo two')).toMatchObject({ stdout: 'one\ntwo\nallowed\n', code: 0 })
  expect((await runPreCommand('exit 2')).code).toBe(1)
})

test('the bundled hooks log calls, validate paths and redact secrets in 200 kB payloads', () => {
  const project = createProjectWithPackage()
  fs.symlinkSync(project.home, project.resolvePath('link'))
  const runner = project.createRunner({
    preToolUse: ['node skill/scripts/hooks/pre-log.mjs', 'node skill/scripts/hooks/validate-path.mjs'],
    postToolUse: ['node skill/scripts/hooks/filter-secrets.mjs'],
  })
  const content = 'x'.repeat(200_000)
  const allowedPaths = ['a..b', 'new/../file', project.resolvePath('file')]
  const deniedPaths = ['../file', '/etc/passwd', 'link/file', 'link/../file', '~/.ssh']
  const getWriteDecision = (file) => runner.runPreToolUse('write', { path: file, content }).decision
  for (const file of allowedPaths) expect(getWriteDecision(file), file).toBe('none')
  for (const file of deniedPaths) expect(getWriteDecision(file), file).toBe('deny')

  const logLines = project.readFile('hooks.log').trim().split('\n')
  expect(logLines).toHaveLength(allowedPaths.length + deniedPaths.length)
  expect(runner.runPostToolUse('read', '', `${content} ${API_KEY}`).output.slice(-20)).toBe('x [REDACTED_API_KEY]')
})

test('the configs in references/hook-examples.md work', async () => {
  const markdown = fs.readFileSync(
    path.join(REPOSITORY_DIRECTORY, 'skills/hook-system/references/hook-examples.md'),
    'utf8',
  )
  const project = createProject()
  const jsonBlocks = [...markdown.matchAll(/```json\n([^`]*)/g)]
  const [guard, logger, rewriter, filter] = jsonBlocks.map(([, json]) => project.createRunner(JSON.parse(json)))
  expect(guard.runPreToolUse('bash', { command: 'git push --force' }).reason).toBe('No force-pushing')
  expect(rewriter.runPreToolUse('bash', { command: 'npm install' }).input).toEqual({ command: 'npm ci' })
  expect(filter.runPostToolUse('read', '', 'by a@example.com\n').output).toBe('by [REDACTED_EMAIL]\n')
  logger.runPostToolUse('read', '', '')
  await logger.flush()
  expect(project.readFile('tools.log')).toBe('read failed=0\n')
})
