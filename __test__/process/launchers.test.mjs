// Hooks that start through `uv run` or a version manager's shim.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, inject, test } from 'vitest'
import { listChildProcesses } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'
import { callAroundPoolRefill, callUntilWarm, expectStartMode, waitForPoolRefill } from '../support/warm.mjs'

const HAS_UV = spawnSync('uv', ['--version']).status === 0
const PYTHON_INTROSPECTION = `import os, re, sys
state = [sys.argv, sys.executable, sys.path, sys.flags, sorted(os.environ.items())]
print(re.sub(r"\\.tmp[\\w-]+", "temporary", str(state)), os.path.exists(sys.executable), file=sys.stderr)
with open("runs", "a") as file: file.write(".")
sys.exit(2)`

/** Returns a function that calls `command` with and without warm processes, and expects the same result. */
function createComparedCall(project, command, env) {
  const createRunner = (warm) => project.createRunner({ preToolUse: [command] }, { warm, env, sessionId: 's' })
  const [coldRunner, warmRunner] = [createRunner(false), createRunner(true)]
  function runCall() {
    const result = warmRunner.runPreToolUse('bash', '{}')
    // The first cold run may create an environment, and say so.
    const { decision, reason, messages } = coldRunner.runPreToolUse('bash', '{}')
    if (result.hooks[0].startMode === 'warm')
      expect([result.decision, result.reason, result.messages]).toEqual([decision, reason, messages])
    runCall.callCount += 2
    return result
  }
  return Object.assign(runCall, { callCount: 0, warmRunner })
}

describe.each([
  ['pyenv', 'python3', '.python-version', 'h.py', 'import os\nprint(os.environ["SELECTED"])'],
  ['nodenv', 'node', '.node-version', 'h.js', 'console.log(process.env.SELECTED)'],
])('a shim of %s', (manager, program, versionFile, script, source) => {
  const realProgram = program === 'node' ? process.execPath : `${inject('setup').pythonDirectory}/python3`

  /** The manager exports the version that the nearest file selects, and counts its runs. */
  function createShimProject(managerName = manager) {
    const project = createProject({ [script]: source, '~/manager/version': 'global' })
    const root = project.resolvePath('~/manager')
    project.writeFile(`~/manager/shims/${program}`, `#!/bin/sh\nexec "$HOME/manager/${managerName}" exec "$@"\n`)
    project.writeFile(
      `~/manager/${managerName}`,
      `#!/bin/sh\nshift; printf . >> ${root}/../starts\nexport SELECTED="$(cat ${versionFile} ../${versionFile} ${root}/version 2>/dev/null | head -1)"\nexec ${realProgram} "$@"\n`,
    )
    const env = { PATH: `${root}/shims:${process.env.PATH}` }
    const runner = project.createRunner({ preToolUse: [`${program} ${script}`] }, { env })
    return { project, runner, runCall: () => runner.runPreToolUse('bash', '{}') }
  }

  test('is bypassed until a file that it consults changes', async () => {
    const { project, runCall } = createShimProject()
    expect((await callUntilWarm(runCall)).messages).toEqual(['global'])
    await waitForPoolRefill()
    const starts = project.readFile('~/starts')
    await callUntilWarm(runCall)
    expect(project.readFile('~/starts')).toBe(starts)

    for (const file of ['~/manager/version', `../${versionFile}`, versionFile]) {
      await waitForPoolRefill()
      project.writeFile(file, `${file}\n`)
      expect(runCall().messages).toEqual([file])
      expect((await callUntilWarm(runCall)).messages).toEqual([file])
    }
  })

  test('starts cold if its manager is unknown', async () => {
    await callAroundPoolRefill(createShimProject('other').runCall, 'cold')
  })
})

const pyenvRoot = spawnSync('pyenv', ['root'], {
  encoding: 'utf8',
  env: { ...process.env, HOME: inject('setup').realHomeDirectory },
}).stdout?.trim()

test.runIf(pyenvRoot)("a hook behaves the same behind pyenv's own shim", async () => {
  const project = createProject({ 'h.py': PYTHON_INTROSPECTION })
  const runCall = createComparedCall(project, 'python3 h.py a', { PATH: `${pyenvRoot}/shims:${process.env.PATH}` })
  expect((await callUntilWarm(runCall)).decision).toBe('deny')
  expect(project.readFile('runs')).toHaveLength(runCall.callCount)
})

describe.runIf(HAS_UV)('uv run', () => {
  const env = { UV_OFFLINE: '1' }
  const SHEBANG = '#!/usr/bin/env -S uv run --script\n'
  const METADATA = '# /// script\n# dependencies = []\n# ///\n'
  const PROJECT_FILES = { 'pyproject.toml': '[project]\nname = "a"\nversion = "1"\n' }

  test.each([
    ['uv run h.py a', '', {}],
    ['uv run --quiet --script h.py', METADATA, {}],
    ['./h.py a', SHEBANG + METADATA, {}],
    ['uv run h.py', '# /// script\n# requires-python = ">=3.8"\n# ///\n', {}],
    ['uv run python -u h.py', '', PROJECT_FILES],
    ['cd . && uv run h.py || exit 2', '', PROJECT_FILES],
  ])('%s with %j behaves the same in a warm process', async (command, header, files) => {
    const project = createProject({ 'h.py': header + PYTHON_INTROSPECTION, ...files })
    const runCall = createComparedCall(project, command, env)
    expect((await callUntilWarm(runCall)).decision).toBe('deny')
    await waitForPoolRefill()
    expect(project.readFile('runs')).toHaveLength(runCall.callCount)

    await runCall.warmRunner.close()
    expect(fs.globSync('.cache/uv/builds-v0/.tmp*', { cwd: project.home })).toEqual([])
  })

  test.each([
    ['pyproject.toml', '[project'],
    ['uv.lock', '['],
    ['uv.toml', '['],
    ['.python-version', '2.1'],
    ['h.py', '# /// script\n# [\n# ///\n'],
    ['~/.config/uv/uv.toml', '['],
  ])('asks, and does not deny, once %s is invalid', async (file, content) => {
    const project = createProject({ 'h.py': '', ...PROJECT_FILES })
    const runCall = createComparedCall(project, 'uv run h.py', env)
    expect((await callUntilWarm(runCall)).decision).toBe('none')
    await waitForPoolRefill()
    project.writeFile(file, content)
    const result = runCall()
    expect(result.decision).toBe('ask')
    expect(result.hooks[0].cause).toContain('was not started by uv')
  })

  test('creates a deleted environment again', async () => {
    const project = createProject({ 'h.py': 'import sys\nprint(sys.prefix)', ...PROJECT_FILES })
    const runCall = createComparedCall(project, 'uv run h.py', env)
    await callUntilWarm(runCall)
    await waitForPoolRefill()
    project.removeFile('.venv/lib')
    expectStartMode(runCall(), 'cold')
  })

  test('leaves no temporary environment if the runner closes during its probe', async () => {
    const project = createProject({ 'h.py': '# /// script\n# requires-python = ">=3.8"\n# ///\n' })
    const runner = project.createRunner({ preToolUse: ['uv run h.py'] }, { env })
    await waitUntil(() => {
      runner.runPreToolUse('bash', '{}')
      return listChildProcesses().length > 0
    })
    await runner.close()
    expect(fs.globSync('.cache/uv/builds-v0/.tmp*', { cwd: project.home })).toEqual([])
    expect(listChildProcesses()).toEqual([])
  })

  test('does not run before a real call', async () => {
    const project = createProject({ 'h.py': '', ...PROJECT_FILES })
    const runner = project.createRunner({ preToolUse: ['uv run h.py'] }, { env })
    runner.run('SessionStart', {})
    await runner.flush()
    await waitForPoolRefill()
    expect(project.hasFile('.venv')).toBe(false)
  })

  const IMITATION =
    'import sys\nopen("runs", "a").write(".")\nprint("error: Failed to parse: `pyproject.toml`", file=sys.stderr)\nsys.exit(2)'

  test.each([
    ['uv run absent-name', {}, 'ask'],
    ['cd . && uv run absent-name', {}, 'ask'],
    ['uv run absent.py', {}, 'ask'],
    ['uv run absent-name || exit 2', {}, 'deny'],
    ['uv run a.py 2>&1', { 'a.py': '', 'pyproject.toml': '[' }, 'ask'],
    ['uv run a.py 2>/dev/null', { 'a.py': '', 'pyproject.toml': '[' }, 'ask'],
    ['uv run h.py 2>/dev/null', { 'h.py': IMITATION }, 'deny'],
    ['uv run sh -c true', { 'pyproject.toml': '[' }, 'ask'],
    ['uv run --unknown-option h.py', {}, 'ask'],
    ['uv run h.py', { 'h.py': IMITATION }, 'deny'],
    ['uv run python -I h.py', { 'h.py': IMITATION }, 'deny'],
  ])('%s with %j gives %s', (command, files, expectedDecision) => {
    const project = createProject({ runs: '', ...files })
    const runner = project.createRunner({ preToolUse: [command] }, { env, warm: false })
    expect(runner.runPreToolUse('bash', '{}').decision).toBe(expectedDecision)
    expect(project.readFile('runs')).toBe(files['h.py'] ? '.' : '')
  })
})
