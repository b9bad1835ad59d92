// The project of the load test: one guard for each start path, and the files that the guards and their launchers read.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

export const DENY_REASON = 'the action is forbidden'

// Each guard appends the call's id to the file `executed`, then denies the call if its `action` is `forbidden`.
// A Node or Python guard also records its parent pid, and fails if it has loaded a version older than the call's.
const SHELL_GUARD =
  'read -r line; id=${line#*\\"id\\":}; echo "${id%%,*}" >>executed; case $line in *forbidden*) exit 2; esac'

function buildNodeGuard(imports) {
  return `${imports}
const call = JSON.parse(fs.readFileSync(0, 'utf8')).tool_input
fs.appendFileSync(process.env.SOAK_EXECUTION_LOG, call.id + ' ' + process.ppid + '\\n')
if (policyVersion < call.policyVersion) throw new Error('stale policyVersion ' + policyVersion)
if (Number(process.env.SOAK_SHIM_VERSION) < call.launcherVersion) throw new Error('stale SOAK_SHIM_VERSION')
if (call.action === 'forbidden') {
  console.error('${DENY_REASON}')
  process.exitCode = 2
}`
}

function buildPythonGuard(imports) {
  return `import json, os, sys
${imports}
PF_FORKNOEXEC = 0x40
call = json.load(sys.stdin)["tool_input"]
with open("/proc/self/stat") as file:
    is_fork = int(file.read().rpartition(")")[2].split()[6]) & PF_FORKNOEXEC
with open(os.environ["SOAK_EXECUTION_LOG"], "a") as file:
    file.write(f"{call['id']} {os.getppid()} {'fork' if is_fork else 'exec'}\\n")
assert POLICY_VERSION >= call["policyVersion"], f"stale POLICY_VERSION {POLICY_VERSION}"
assert float(os.environ.get("SOAK_SHIM_VERSION", "inf")) >= call["launcherVersion"], "stale SOAK_SHIM_VERSION"
if call["action"] == "forbidden":
    print("${DENY_REASON}", file=sys.stderr)
    sys.exit(2)`
}

const COMMONJS_GUARD = buildNodeGuard("const fs = require('fs')\nconst { policyVersion } = require('./policy.cjs')")
const GUARD_FILES = {
  'guard.sh': SHELL_GUARD,
  'guard.cjs': COMMONJS_GUARD,
  'guard.mjs': buildNodeGuard("import fs from 'node:fs'\nimport { policyVersion } from './rules.mjs'"),
  'rules.mjs': "export { policyVersion } from './policy.mjs'",
  'guard.ts': buildNodeGuard("import fs from 'node:fs'\nimport { policyVersion } from './policy.ts'"),
  'nested/guard.js': COMMONJS_GUARD.replace('./policy', '../policy'),
  'guard.py': buildPythonGuard('import argparse, pathlib\nfrom policy import POLICY_VERSION'),
  'package_guard.py': buildPythonGuard('import soak_package\nfrom policy import POLICY_VERSION'),
}

/** `percentage` is the hook's share of all calls. `{root}` is the temporary root. */
const COMMAND_HOOKS = {
  sh: { percentage: 44, runtime: 'shell', command: 'sh guard.sh' },
  bash: { percentage: 14, runtime: 'shell', command: 'bash guard.sh' },
  commonJs: { percentage: 0.5, runtime: 'node', command: 'node guard.cjs' },
  esModule: { percentage: 0.5, runtime: 'node', command: 'node guard.mjs' },
  typeScript: { percentage: 0.5, runtime: 'node', command: 'node guard.ts' },
  nodeList: { percentage: 0.5, runtime: 'node', command: 'cd nested && node guard.js || exit 2', failsClosed: true },
  nodeShim: { percentage: 0.5, runtime: 'node', command: '{root}/nodenv/shims/node guard.cjs' },
  python: { percentage: 3, runtime: 'python', command: 'python3 guard.py' },
  pythonList: { percentage: 0.5, runtime: 'python', command: 'test -f guard.py && cd nested && python3 ../guard.py' },
  pythonShim: { percentage: 1, runtime: 'python', command: '{root}/pyenv/shims/python3 guard.py' },
  uvScript: { percentage: 0.5, runtime: 'python', command: 'uv run guard.py', needsUv: true },
  // With `--with`, uv creates a temporary environment, which the probe retains.
  uvPackage: {
    percentage: 1,
    runtime: 'python',
    command: 'uv run --quiet --with soak-package package_guard.py',
    needsUv: true,
  },
}

export function writeFileAtomically(file, text) {
  fs.writeFileSync(`${file}.next`, text)
  fs.renameSync(`${file}.next`, file)
}

function writeFiles(directory, textsByPath, mode) {
  for (const [relativePath, text] of Object.entries(textsByPath)) {
    const file = path.join(directory, relativePath)
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, text, { mode })
  }
}

/** Writes a version manager that exports the content of its `version` file, then executes `interpreterPath`. */
function writeVersionManager(directory, programName, interpreterPath) {
  const managerPath = `bin/${path.basename(directory)}`
  const scripts = {
    [`shims/${programName}`]: `#!/bin/sh\nexec "${directory}/${managerPath}" "$@"\n`,
    [managerPath]: `#!/bin/sh
read -r SOAK_SHIM_VERSION <"${directory}/version"
export SOAK_SHIM_VERSION
exec "${interpreterPath}" "$@"\n`,
  }
  writeFiles(directory, scripts, 0o755)
}

/** Writes the wheel of an empty module to `outputDirectory`, so that `uv run --with` needs no registry. */
function writeWheel(outputDirectory, pythonPath) {
  const sourceDirectory = path.join(outputDirectory, 'source')
  const metadataDirectory = 'soak_package-1.0.dist-info'
  writeFiles(sourceDirectory, {
    'soak_package.py': '',
    [`${metadataDirectory}/METADATA`]: 'Metadata-Version: 2.1\nName: soak-package\nVersion: 1.0\n',
    [`${metadataDirectory}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${metadataDirectory}/RECORD`]: '',
  })
  const wheelPath = path.join(outputDirectory, 'soak_package-1.0-py3-none-any.whl')
  execFileSync(pythonPath, ['-m', 'zipfile', '-c', wheelPath, ...fs.readdirSync(sourceDirectory)], {
    cwd: sourceDirectory,
  })
}

export class SoakProject {
  /** The version of the modules that the guards import. */
  policyVersion = 0
  /** The version of the files that uv and the shims consult. */
  launcherVersion = 0
  #configVersion = 0

  constructor(temporaryRoot) {
    const cwd = path.join(temporaryRoot, 'project')
    this.temporaryRoot = temporaryRoot
    this.configFile = path.join(cwd, '.hooks.json')
    this.executionLog = path.join(cwd, 'executed')
    this.uvCacheDirectory = path.join(temporaryRoot, 'uv-cache')
    this.hasUv = spawnSync('uv', ['--version']).status === 0
    this.hooks = Object.fromEntries(Object.entries(COMMAND_HOOKS).filter(([, { needsUv }]) => this.hasUv || !needsUv))

    // The `python3` on PATH may be a shim, and only the shim hooks should start through one.
    const pythonPath = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
    const wheelDirectory = path.join(temporaryRoot, 'wheels')
    this.runnerOptions = {
      cwd,
      env: {
        SOAK_MARKER: temporaryRoot,
        SOAK_EXECUTION_LOG: this.executionLog,
        TMPDIR: path.join(temporaryRoot, 'tmp'),
        PATH: `${path.dirname(pythonPath)}:${process.env.PATH}`,
        NODE_EXTRA_CA_CERTS: undefined,
        // Python validates cached bytecode by size and mtime in seconds, so even a cold start could miss an edit.
        PYTHONDONTWRITEBYTECODE: '1',
        UV_CACHE_DIR: this.uvCacheDirectory,
        UV_FIND_LINKS: wheelDirectory,
        UV_OFFLINE: '1',
        UV_PYTHON: pythonPath,
      },
      home: path.join(temporaryRoot, 'home'),
      stateDir: path.join(temporaryRoot, 'home/state'),
    }

    writeFiles(cwd, { ...GUARD_FILES, '.hooks.json': this.buildNextConfigText(), executed: '' })
    writeVersionManager(path.join(temporaryRoot, 'pyenv'), 'python3', pythonPath)
    writeVersionManager(path.join(temporaryRoot, 'nodenv'), 'node', process.execPath)
    if (this.hasUv) writeWheel(wheelDirectory, pythonPath)
    this.editImportedFiles()
    this.editLauncherFiles()
  }

  buildNextConfigText() {
    const preToolUse = Object.entries(this.hooks).map(([name, { command }]) => ({
      name,
      matcher: name,
      command: command.replace('{root}', this.temporaryRoot),
      readsStdin: true,
    }))
    return JSON.stringify({ preToolUse, postToolUse: [`echo ${this.#configVersion++}`] })
  }

  /** Invalidates every module graph that was read ahead. */
  editImportedFiles() {
    const version = ++this.policyVersion
    const textsByName = {
      'policy.cjs': `exports.policyVersion = ${version}`,
      'policy.mjs': `export const policyVersion = ${version}`,
      'policy.ts': `export const policyVersion: number = ${version}`,
      'policy.py': `POLICY_VERSION = ${version}`,
    }
    for (const [name, text] of Object.entries(textsByName)) {
      writeFileAtomically(path.join(this.runnerOptions.cwd, name), text)
    }
  }

  /** Invalidates the result of every probe. */
  editLauncherFiles() {
    const version = ++this.launcherVersion
    writeFileAtomically(path.join(this.temporaryRoot, 'pyenv/version'), `${version}\n`)
    writeFileAtomically(path.join(this.temporaryRoot, 'nodenv/version'), `${version}\n`)
    writeFileAtomically(path.join(this.runnerOptions.cwd, 'uv.toml'), `# ${version}\n`)
  }

  /** Lists the temporary environments that probes have retained in uv's cache. */
  listRetainedEnvironments() {
    const buildDirectories = fs.globSync(path.join(this.uvCacheDirectory, 'builds-v*'))
    const paths = buildDirectories.flatMap((directory) =>
      fs.readdirSync(directory).map((name) => path.join(directory, name)),
    )
    return paths.filter((environmentPath) => environmentPath.endsWith('-hook-runner'))
  }
}
