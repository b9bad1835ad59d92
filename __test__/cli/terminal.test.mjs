// Escaping, pipes and color in the installed command's output.
import { expect, test } from 'vitest'
import { INSTALLED_CLI_PATH } from '../support/package.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { runProcess } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'

test('control characters from configs and hook output are escaped', async () => {
  const project = createProject({
    '.hooks.json': { preToolUse: [{ name: '\x1b[2J\u202e', command: 'echo "$HOOK_TOOL_INPUT" # \r\x9b' }] },
  })
  const escapedName = String.raw`\u{1b}[2J\u{202e}`
  const cases = [
    { args: ['trust', '--yes'], expectedTexts: [escapedName, String.raw`# \r\u{9b}`] },
    { args: ['list'], expectedTexts: [escapedName] },
    { args: ['list', '--json'], expectedTexts: [String.raw`\u001b[2J\u202e`, String.raw`# \r\u009b`] },
    { args: ['pre', 'a', '\x1b]52;x'], expectedTexts: [String.raw`\u{1b}]52;x`] },
    { args: ['log'], expectedTexts: [escapedName] },
  ]
  for (const { args, expectedTexts } of cases) {
    const { stdout, stderr, code } = await project.runCli(args)
    expect(code, args[0]).toBe(0)
    for (const text of expectedTexts) expect(stdout, args[0]).toContain(text)
    for (const character of ['\x1b', '\u202e', '\r', '\x9b']) expect(stdout + stderr, args[0]).not.toContain(character)
  }
})

test('a closed stdout pipe is not an error', async () => {
  const commands = Array.from({ length: 5000 }, (_, index) => `echo ${index}`)
  const project = createProject({ 'many.json': { preToolUse: commands } })
  const pipeline = `{ ${INSTALLED_CLI_PATH} list --config many.json; echo $? >&2; } | head -1`
  expect(await runProcess('sh', ['-c', pipeline], { cwd: project.cwd })).toMatchObject({
    stdout: expect.stringContaining('HOOK'),
    stderr: '0\n',
  })
})

test.runIf(IS_LINUX)('output to a terminal has color, unless NO_COLOR is set', async () => {
  const GREEN = '\x1b[32m'
  async function runListOnTerminal(env) {
    const args = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', INSTALLED_CLI_PATH, 'list']
    const { stdout } = await runProcess('python3', args, { cwd: createProject().cwd, env: { TERM: 'xterm', ...env } })
    return stdout
  }
  expect(await runListOnTerminal({ NO_COLOR: '' })).toContain(GREEN)
  expect(await runListOnTerminal({ NO_COLOR: '1' })).not.toContain(GREEN)
})
