// The runner evaluates a simple list around one interpreter itself. The result must be that of a real shell.
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'
import { createRandomGenerator } from '../support/random.mjs'
import { callUntilWarm } from '../support/warm.mjs'

/** A command substitution is no part of a simple list, so a shell runs everything after this. */
const FORCE_SHELL_PREFIX = ': $(:); '

const PYTHON_GUARD = `import os, sys
print(sys.argv[1:], os.getcwd(), [os.environ.get(name) for name in ("PWD", "OLDPWD", "A")], len(sys.stdin.read()), flush=True)
print("reason", file=sys.stderr)
sys.exit(int(os.environ["HOOK_TOOL_NAME"]))`
const NODE_GUARD = `console.log(process.argv.slice(2), process.cwd(), process.env.PWD, process.env.OLDPWD)
console.error('reason')
process.exit(Number(process.env.HOOK_TOOL_NAME))`
const SHELL_GUARD = 'echo "$PWD $OLDPWD $A $*"; echo reason >&2; exit $HOOK_TOOL_NAME'

function createListProject() {
  const guards = { 'g.py': PYTHON_GUARD, 'g.js': NODE_GUARD, 'g.sh': SHELL_GUARD }
  const project = createProject({ ...guards, empty: '', tool: '#!/bin/sh\n' })
  for (const [name, source] of Object.entries(guards)) project.writeFile(`a/b/${name}`, source)
  fs.symlinkSync('a/b', project.resolvePath('link'))
  return project
}

/** The tool name is the exit code of the guards. */
function createCall(project, command, options) {
  const runner = project.createRunner({ preToolUse: [{ name: 'hook', command }] }, options)
  return (exitCode) => runner.runPreToolUse(String(exitCode), '{}')
}

function getBehavior({ decision, reason, messages, hooks: [{ status, exitCode }] }) {
  return { decision, reason, messages, status, exitCode }
}

function expectEqualsShell(project, command, runCall, exitCodes) {
  const runInShell = createCall(project, FORCE_SHELL_PREFIX + command, { warm: false })
  for (const exitCode of exitCodes) {
    expect(getBehavior(runCall(exitCode)), `${command} with exit code ${exitCode}`).toEqual(
      getBehavior(runInShell(exitCode)),
    )
  }
}

test.each([
  'cd a/b && node g.js x',
  'cd link && python3 g.py',
  'cd link/.. && cd "$PWD" && python3 g.py',
  'cd "${UNSET_DIRECTORY:-a/b}"; node g.js',
  'node g.js || exit 2',
  'python3 g.py || true',
  'python3 g.py 2>/dev/null || exit 0',
  'python3 g.py 2>&1',
  'python3 g.py >&2',
  'node g.js >/dev/null 2>&1; exit $?',
  'python3 g.py && echo passed || { echo blocked >&2; exit 2; }',
  '[ -f g.js ] && node g.js',
  '[ ! -f g.js ] || [ -s empty ] || node g.js',
  'test -x tool || exit 0; exec python3 g.py; exit 3',
  '[ -z "$UNSET_FLAG" ] && A=1 python3 g.py "$HOOK_TOOL_NAME"',
  'if [ -d absent ]; then exit 0; elif [ -e g.py ]; then python3 g.py; else node g.js; fi',
  'if python3 g.py; then echo passed; fi',
  'command -v node >/dev/null 2>&1 && node g.js',
  'export A=1 && (cd a/b && python3 g.py; exit) || exit 2',
  'cd a/b &&\n  python3 g.py # comment\n',
])('%s starts its interpreter warm', async (command) => {
  const project = createListProject()
  const runCall = createCall(project, command)
  await callUntilWarm(() => runCall(0))
  expectEqualsShell(project, command, runCall, [0, 1, 2])

  // A warm shell would also count as a warm start.
  project.writeFile('.hooks.json', { hooks: { guard: { event: 'pre_tool_use', command } } })
  expect((await project.runCli(['check'])).stdout).not.toContain('starts cold')
})

test('a list denies for a program that a signal has ended, if it says so', async () => {
  const project = createProject({ 'g.js': "process.kill(process.pid, 'SIGKILL')" })
  expect(createCall(project, 'node g.js || exit 2')(0).decision).toBe('deny')
})

test('a list does not turn a timeout into its own exit code', () => {
  const project = createProject({ 'g.js': 'setInterval(() => {}, 1000)' })
  const runner = project.createRunner({ preToolUse: [{ command: 'node g.js || exit 0', timeoutMs: 200 }] })
  expect(runner.runPreToolUse('bash', '{}').hooks[0].cause).toBe('timed out after 200 ms')
})

test('a list tests its files at each call', async () => {
  const project = createProject({ 'g.js': 'process.exit(2)' })
  const runCall = createCall(project, '[ -f disabled ] || node g.js')
  expect((await callUntilWarm(() => runCall(0))).decision).toBe('deny')
  project.writeFile('disabled', '')
  expect(runCall(0).decision).toBe('none')
})

test('random lists, valid or not, behave as in a shell', () => {
  const getRandomInteger = createRandomGenerator(12)
  const pickItem = (items) => items[getRandomInteger(items.length)]
  const builtins =
    `cd link|cd a/b|cd ..|cd absent|[ -f g.sh ]|[ -d g.sh ]|test ! -e absent|[ -n "$A" ]|[ a = b ]|[ -f g.sh|true|false|:|exit|exit 2|exit $?|exit 300|echo a|echo -n a|echo a >&2|export A=1|! true|fi`.split(
      '|',
    )
  const programs = [
    'sh g.sh',
    'sh g.sh 2>&1',
    'sh g.sh 2>&1 >/dev/null',
    'exec sh g.sh',
    'A=2 sh g.sh "$A"',
    '! sh g.sh',
  ]
  const separators = [' && ', ' && ', ' || ', ' || ', '; ', '; ', '\n', ' && ; ', ' | | ']
  const wrappers = [
    '%',
    '%',
    '%',
    '%',
    '(%)',
    '{ %; } 2>/dev/null',
    'if %; then :; fi',
    'if true; then %; fi',
    'if %; then',
  ]

  const project = createListProject()
  for (let index = 0; index < 300; index++) {
    const commands = Array.from({ length: 1 + (index % 3) }, () => pickItem(builtins))
    commands.splice(getRandomInteger(commands.length + 1), 0, pickItem(programs))
    const command = commands.reduce(
      (left, right) => pickItem(wrappers).replace('%', () => left) + pickItem(separators) + right,
    )
    expectEqualsShell(project, command, createCall(project, command, { warm: false }), [0, 2])
  }
})
