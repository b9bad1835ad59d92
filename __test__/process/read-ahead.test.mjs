// A warm process has read a hook's files before the call. After any change to them, the call must see the new state.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { createProject } from '../support/project.mjs'
import { callAroundPoolRefill, callUntilWarm, waitForPoolRefill } from '../support/warm.mjs'

/** Each module prints the word `old` with its name. `edit` changes the project in which `command` has started warm. */
async function runAroundEdit(command, files, edit, prepare = () => {}) {
  const project = createProject(files)
  prepare(project)
  const [warmRunner, coldRunner] = [true, false].map((warm) =>
    project.createRunner({ preToolUse: [command] }, { warm }),
  )
  const runHook = (runner) => runner.runPreToolUse('bash', '{}')
  const before = await callUntilWarm(() => runHook(warmRunner))
  // Leaves several idle processes, all of which have read the old files.
  for (let index = 0; index < 3; index++) runHook(warmRunner)
  await waitForPoolRefill()

  edit(project)
  const expectedMessages = runHook(coldRunner).messages
  expect(expectedMessages).not.toEqual(before.messages)
  expect(runHook(warmRunner).messages).toEqual(expectedMessages)
  expect(runHook(warmRunner).messages).toEqual(expectedMessages)
  expect((await callUntilWarm(() => runHook(warmRunner))).messages).toEqual(expectedMessages)
}

/** The new text has the same length and modification time. */
function replaceWord(project, file) {
  const { atime, mtime } = fs.statSync(project.resolvePath(file))
  project.writeFile(file, project.readFile(file).replace('old', 'new'))
  fs.utimesSync(project.resolvePath(file), atime, mtime)
}

const PACKAGE_FILES = {
  'node_modules/rules/package.json': { exports: './old.js' },
  'node_modules/rules/old.js': "console.log('old package')",
  'node_modules/rules/new.js': "console.log('other file')",
}

const GRAPHS = {
  'node hooks/h.mjs': {
    'hooks/h.mjs': "import './a.mjs'; import 'rules'; console.log('old entry')",
    'hooks/a.mjs': "import './b.cjs'; import c from './c.json' with { type: 'json' }; console.log('old a', c)",
    'hooks/b.cjs': "require('./d.cjs'); console.log('old b')",
    'hooks/c.json': '"old c"',
    'hooks/d.cjs': "console.log('old d')",
    ...PACKAGE_FILES,
  },
  'node hooks/h.cjs': {
    'hooks/h.cjs': "require('./a'); require('./' + 'b.js'); require('rules'); console.log('old entry')",
    'hooks/a.js': "console.log('old a')",
    'hooks/b.js': "console.log('old b')",
    ...PACKAGE_FILES,
  },
  'node hooks/h.ts': {
    'hooks/h.ts': "import './a.ts'; console.log('old entry' as string)",
    'hooks/a.ts': "export const a: string = 'old a'; console.log(a)",
  },
  'python3 -B hooks/h.py': {
    'hooks/h.py': 'import a, re\nprint(re.sub("old", "", "old new"))',
    'hooks/a.py': 'import csv\nprint("old a")',
  },
}

describe.each(Object.entries(GRAPHS))('%s', (command, files) => {
  const editableFiles = Object.keys(files).filter((file) => JSON.stringify(files[file]).includes('old'))
  test.each(editableFiles)('sees an edit to %s', (file) =>
    runAroundEdit(command, files, (project) => replaceWord(project, file)),
  )
})

describe.each(['node hooks/h.mjs', 'node hooks/h.cjs'])('%s', (command) => {
  test('sees a package that is installed nearer to it', () =>
    runAroundEdit(command, GRAPHS[command], (project) => {
      project.writeFile('hooks/node_modules/rules/index.js', "console.log('nearer')")
    }))

  test('sees a package whose symbolic link has a new target', () => {
    const files = { ...GRAPHS[command], 'other/index.js': "console.log('other')" }
    function linkPackage(project, target) {
      fs.rmSync(project.resolvePath('node_modules/rules'), { force: true })
      fs.symlinkSync(project.resolvePath(target), project.resolvePath('node_modules/rules'))
    }
    return runAroundEdit(
      command,
      files,
      (project) => linkPackage(project, 'other'),
      (project) => {
        fs.renameSync(project.resolvePath('node_modules/rules'), project.resolvePath('first'))
        linkPackage(project, 'first')
      },
    )
  })
})

test.each([
  ['node h.cjs', "require('./rules')"],
  ['node h.cjs', "require('./current/a')"],
  ['node h.mjs', "import '#rules'"],
])('%s with %s sees a new target of a symbolic link', (command, source) => {
  const files = {
    [command.split(' ')[1]]: source,
    'package.json': { imports: { '#rules': './rules.js' } },
    'v1/a.js': "console.log('old')",
    'v2/a.js': "console.log('new')",
  }
  function linkVersion(project, version) {
    for (const [link, target] of Object.entries({ 'rules.js': `${version}/a.js`, current: version })) {
      fs.rmSync(project.resolvePath(link), { force: true })
      fs.symlinkSync(target, project.resolvePath(link))
    }
  }
  return runAroundEdit(
    command,
    files,
    (project) => linkVersion(project, 'v2'),
    (project) => linkVersion(project, 'v1'),
  )
})

test('a CommonJS hook sees a package.json that makes an optional directory loadable', () => {
  const files = { 'h.cjs': "try { require('./local') } catch {}", 'local/a.js': "console.log('new')" }
  return runAroundEdit('node h.cjs', files, (project) => project.writeFile('local/package.json', { main: 'a.js' }))
})

describe('a Python hook in a virtual environment', () => {
  const files = {
    'h.py': 'try:\n    import rules\nexcept ImportError:\n    pass',
    'v1/rules.py': '',
    'v2/rules.py': 'print(2)',
  }
  const getPackageDirectory = (project) => fs.globSync('venv/lib/*/site-packages', { cwd: project.cwd })[0]
  const writePathFile = (project, directory) =>
    project.writeFile(`${getPackageDirectory(project)}/a.pth`, project.resolvePath(directory))
  function createEnvironment(project, directory) {
    execFileSync('python3', ['-m', 'venv', '--without-pip', project.resolvePath('venv')])
    writePathFile(project, directory)
  }

  test('sees an edit to a .pth file', () =>
    runAroundEdit(
      'venv/bin/python h.py',
      files,
      (project) => writePathFile(project, 'v2'),
      (project) => createEnvironment(project, 'v1'),
    ))

  test('sees a new directory that a .pth file names', () =>
    runAroundEdit(
      'venv/bin/python h.py',
      files,
      (project) => project.writeFile('v3/rules.py', 'print(3)'),
      (project) => createEnvironment(project, 'v3'),
    ))

  test('starts cold if the environment has its own sitecustomize', async () => {
    const project = createProject(files)
    createEnvironment(project, 'v1')

    project.writeFile(`${getPackageDirectory(project)}/sitecustomize.py`, '')
    const runner = project.createRunner({ preToolUse: ['venv/bin/python h.py'] })
    await callAroundPoolRefill(() => runner.runPreToolUse('bash', '{}'), 'cold')
  })
})

test('a Node hook sees a new package.json that changes its module type', () =>
  runAroundEdit('node hooks/h.js', { 'hooks/h.js': 'console.log(typeof require)' }, (project) => {
    project.writeFile('package.json', { type: 'module' })
  }))

test('a Node hook sees a directory that was renamed over its imports', () => {
  const files = {
    'h.mjs': "import './lib/a.mjs'",
    'lib/a.mjs': "console.log('old')",
    'next/a.mjs': "console.log('new')",
  }
  return runAroundEdit('node h.mjs', files, (project) => {
    project.removeFile('lib')
    fs.renameSync(project.resolvePath('next'), project.resolvePath('lib'))
  })
})

test('a Python hook sees a new file that shadows a preloaded module', () =>
  runAroundEdit('python3 h.py', { 'h.py': 'import csv\nprint(hasattr(csv, "reader"))' }, (project) => {
    project.writeFile('csv.py', '')
  }))

test.each([
  ['node h.mjs', "import './a.mjs'; import './b.cjs'"],
  ['node h.cjs', "require('./b.cjs'); require('./' + 'c.cjs')"],
  ['python3 h.py', 'import a'],
])('no code of %s runs before its call', async (command, source) => {
  const appendRun = "process.getBuiltinModule('fs').appendFileSync('runs', '.')"
  const project = createProject({
    [command.split(' ')[1]]: source,
    'a.mjs': appendRun,
    'b.cjs': '',
    'c.cjs': appendRun,
    'a.py': 'with open("runs", "a") as file: file.write(".")',
  })
  const runner = project.createRunner({ preToolUse: [command] })
  let callCount = 0
  for (let round = 0; round < 2; round++) {
    await callUntilWarm(() => {
      callCount += 1
      return runner.runPreToolUse('bash', '{}')
    })
    await waitForPoolRefill()
    expect(project.readFile('runs')).toBe('.'.repeat(callCount))
  }
})
