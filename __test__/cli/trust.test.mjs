// What the `trust` prompt shows, and the commands in a subdirectory.
import { expect, test } from 'vitest'
import { createTrustedProject } from '../support/cli.mjs'
import { createProject } from '../support/project.mjs'

async function getPrompt(project, env) {
  return (await project.runCli(['trust'], { input: 'n\n', env })).stderr
}

test.each([
  [{ url: 'https://example.com/${SECRET}?token=${SECRET}' }, 'https://example.com/${SECRET}?token=${SECRET}'],
  [{ url: 'https://example.com', headers: { Authorization: 'Bearer ${SECRET}' } }, 'Bearer ${SECRET}'],
  [{ url: 'https://${HOST}/a' }, 'sends to https://example.org'],
  [{ command: 'rm', args: ['a b', '', '$c', '-f'] }, "rm 'a b' '' '$c' -f"],
  [{ command: 'sh a\u200b.sh\u00a0\u{e0041}\u3164' }, String.raw`sh a\u{200b}.sh\u{a0}\u{e0041}\u{3164}`],
  [{ name: 'a\u2060b', command: 'true' }, String.raw`a\u{2060}b`],
  [{ command: 'npm run lint' }, 'covers lint.js\n    covers package.json script lint: node lint.js'],
])('the prompt for %j shows %j', async (hook, expectedText) => {
  const project = createProject({
    '.hooks.json': { preToolUse: [hook] },
    'package.json': { scripts: { lint: 'node lint.js' } },
    'lint.js': '',
  })
  const prompt = await getPrompt(project, { SECRET: 'hunter2', HOST: 'example.org' })
  expect(prompt).toContain(expectedText)
  expect(prompt).not.toContain('hunter2')
})

test('the removal of a guard needs confirmation', async () => {
  const project = await createTrustedProject({ '.hooks.json': { preToolUse: ['exit 2'] } })
  project.removeFile('.hooks.json')
  expect(await getPrompt(project)).toContain('was removed')
  expect((await project.runCli(['pre', 'bash'])).code).toBe(1)
})

test('the commands cover every project from the repository root down to the working directory', async () => {
  const project = createProject({
    '.git/HEAD': '',
    '.hooks.json': { preToolUse: [{ name: 'root-guard', command: 'sh guard.sh' }] },
    'guard.sh': 'exit 2',
    'web/.hooks.json': { stop: ['true'] },
  })
  const cwd = project.resolvePath('web')
  const getStdout = async (...args) => (await project.runCli(args, { cwd })).stdout
  expect(await getStdout('trust', '--yes')).toContain(`in ${project.cwd}.\nTrusted 1 definition in ${cwd}.`)
  expect(await getStdout('list')).toMatch(/root-guard .* \.\.\/\.hooks\.json:\d+ +active/)
  expect(await getStdout('paths')).toContain(`Project: ${project.cwd}\nProject: ${cwd}\n`)
  expect(await getStdout('check')).toBe('Checked 2 hooks: 0 errors, 0 warnings.\n')

  expect((await project.runCli(['pre', 'bash'])).code).toBe(1)
  expect(await getStdout('pre', 'bash')).toContain('denied')
  expect(JSON.parse(await getStdout('log', '--json'))).toHaveLength(2)

  expect(await getStdout('untrust')).toBe(`${project.cwd} is no longer trusted.\n${cwd} is no longer trusted.\n`)
  expect(await getStdout('list')).not.toMatch(/root-guard .* active/)
})

test.each([[['--claude']], [['--plugin', 'plugin']]])('%j with --config is a usage error', async (flags) => {
  const project = createProject({ 'a.json': {} })
  expect(await project.runCli(['--config', 'a.json', 'list', ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${flags[0]} cannot be used with --config`),
  })
})
