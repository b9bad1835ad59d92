// JSON input and output of the installed command.
import { expect, test } from 'vitest'
import { createTrustedProject } from '../support/cli.mjs'

test('run accepts camelCase and snake_case payloads, and --json prints the result', async () => {
  const project = await createTrustedProject()
  const payloads = [
    { toolName: 'bash', input: 'rm x' },
    { tool_name: 'bash', tool_input: { command: 'rm x' } },
  ]
  for (const payload of payloads) {
    const { stdout, code } = await project.runCli(['run', 'pre_tool', '--json'], { input: JSON.stringify(payload) })
    expect(JSON.parse(stdout).reason).toBe('No deleting')
    expect(code).toBe(1)
  }
})

test('every reporting command prints its report as JSON with --json', async () => {
  const project = await createTrustedProject()
  async function getReport(...args) {
    const { stdout, stderr, code } = await project.runCli([...args, '--json'])
    expect({ stderr, code }, args.join(' ')).toEqual({ stderr: '', code: 0 })
    return JSON.parse(stdout)
  }

  expect(await getReport('list')).toContainEqual(
    expect.objectContaining({ name: 'mask', event: 'PostToolUse', scope: 'project', state: 'active' }),
  )
  expect(await getReport('paths')).toContainEqual({
    path: project.resolvePath('.hooks.json'),
    scope: 'project',
    found: true,
    errors: 0,
  })
  expect(await getReport('check')).toEqual([])

  expect(await getReport('log')).toEqual([])
  await project.runCli(['post', 'read', '{}', 'text'])
  expect(await getReport('log')).toMatchObject([{ name: 'mask', toolName: 'read', status: 'ok', startMode: 'cold' }])
  expect(await getReport('log', '--slow')).toMatchObject([
    { name: 'mask', runs: 1, coldStarts: 1, totalMs: expect.any(Number), maxMs: expect.any(Number) },
  ])

  expect(await getReport('test')).toEqual(Array(4).fill({ name: expect.any(String), passed: true }))
  expect(await getReport('test', 'mask')).toMatchObject({
    name: 'mask',
    event: 'PostToolUse',
    exitCode: 0,
    status: 'ok',
    startMode: 'cold',
    result: { allow: true },
  })

  const trustedNames = ['guard', 'writes', 'off', 'last', 'mask']
  expect(await getReport('trust')).toEqual({
    trusted: trustedNames.map((name) => ({ file: '.hooks.json', name, does: expect.any(String), isNew: false })),
  })
  expect(await getReport('untrust')).toEqual({ wasTrusted: true })
})
