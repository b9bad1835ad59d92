// Snapshots of the installed command's text output.
import { expect, test } from 'vitest'
import { SAMPLE_CONFIG_FILES, captureCliOutput, createTrustedProject } from '../support/cli.mjs'
import { API_KEY } from '../support/hooks.mjs'
import { createProject } from '../support/project.mjs'

const COMMAND_LINES = [
  ['--help'],
  ['list'],
  ['paths', '--claude'],
  ['pre', 'bash', '{"command":"rm x"}', '--explain'],
  ['pre', 'read', '{}'],
  ['post', 'read', '{}', `key ${API_KEY}`, 'true'],
  ['test'],
  ['test', 'guard', '--input', '{"command":"rm x"}'],
  ['test', 'gaurd'],
  ['run', 'Stopp'],
  ['lisst'],
]

for (const args of COMMAND_LINES) {
  test(args.slice(0, 2).join(' '), async () => {
    const project = await createTrustedProject()
    expect(await captureCliOutput(project, args)).toMatchSnapshot()
  })
}

test('list on a narrow terminal, with untrusted hooks', async () => {
  const project = createProject(SAMPLE_CONFIG_FILES)
  expect(await captureCliOutput(project, ['list'], { env: { COLUMNS: '48' } })).toMatchSnapshot()
})

test('trust prompts for confirmation, and defaults to no', async () => {
  const project = createProject(SAMPLE_CONFIG_FILES)
  expect(await captureCliOutput(project, ['trust'], { input: '\n' })).toMatchSnapshot()
  expect(await captureCliOutput(project, ['test', 'writes'])).toContain('untrusted')

  await project.runCli(['trust'], { input: 'y\n' })
  expect((await project.runCli(['test', 'writes'])).code).toBe(0)
})

test('log', async () => {
  const project = await createTrustedProject({
    '.hooks.json': {
      stop: [
        { name: 'quick', command: 'exit 1' },
        { name: 'slow', command: 'sleep 0.3' },
      ],
    },
  })
  await project.runCli(['run', 'stop'])
  const outputs = [
    await captureCliOutput(project, ['log']),
    await captureCliOutput(project, ['log', '--slow']),
    await captureCliOutput(project, ['log', '--cwd', project.home]),
  ]
  expect(outputs.join('\n')).toMatchSnapshot()
})

test('init writes a working guard, trusts no other file, and does not overwrite', async () => {
  const project = createProject({ '.auracode/hooks.yaml': 'hooks: { PreToolUse: [touch ran] }' })
  expect(await captureCliOutput(project, ['init'])).toMatchSnapshot()

  const getExitCode = async (...args) => (await project.runCli(args)).code
  expect(await getExitCode('pre', 'bash', '{"command":"rm -rf build"}')).toBe(1)
  expect(await getExitCode('pre', 'bash', '{"command":"rm a"}')).toBe(0)
  expect(await getExitCode('check')).toBe(0)
  expect(await getExitCode('init')).toBe(2)
  expect(project.hasFile('ran')).toBe(false)
})
