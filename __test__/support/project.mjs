import fs from 'node:fs'
import path from 'node:path'
import { inject, onTestFinished } from 'vitest'
import { HookRunner, INSTALLED_CLI_PATH, INSTALLED_MODULES_DIRECTORY, REQUIRE_STATEMENT } from './package.mjs'
import { runProcess } from './processes.mjs'

/** A temporary project directory with its own home directory. File names that start with `~/` are relative to `home`. */
class Project {
  constructor(directoryName) {
    const baseDirectory = fs.mkdtempSync(path.join(inject('setup').temporaryRoot, 'case-'))
    this.cwd = path.join(baseDirectory, directoryName)
    this.home = path.join(baseDirectory, 'home')
    this.stateDir = path.join(this.home, 'state', 'hook-runner')
    this.env = { HOME: this.home, XDG_STATE_HOME: path.join(this.home, 'state') }
    fs.mkdirSync(this.cwd)
    fs.mkdirSync(this.home)
  }

  resolvePath(file) {
    return file.startsWith('~/') ? path.join(this.home, file.slice(2)) : path.join(this.cwd, file)
  }

  hasFile(file) {
    return fs.existsSync(this.resolvePath(file))
  }

  readFile(file) {
    return fs.readFileSync(this.resolvePath(file), 'utf8')
  }

  /** Writes a string or a Buffer unchanged and any other value as JSON. A file with a shebang is made executable. */
  writeFile(file, content) {
    const filePath = this.resolvePath(file)
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content)
    const data = isRaw ? content : JSON.stringify(content, null, 2)
    fs.mkdirSync(path.dirname(filePath), { recursive: true })
    fs.writeFileSync(filePath, data, { mode: String(data).startsWith('#!') ? 0o755 : 0o644 })
  }

  removeFile(file) {
    fs.rmSync(this.resolvePath(file), { recursive: true })
  }

  createRunner(config, options) {
    return closeAfterTest(new HookRunner(config, this.#addDefaults(options)))
  }

  createRunnerFromFile(file, options) {
    return closeAfterTest(HookRunner.fromFile(this.resolvePath(file), this.#addDefaults(options)))
  }

  /** Calls `HookRunner.load`, with `trustProject` defaulting to true. */
  loadRunner(options) {
    return closeAfterTest(HookRunner.load(this.#addDefaults({ trustProject: true, ...options })))
  }

  /** Calls `HookRunner.load` without `trustProject`, so that the trust list applies. */
  loadWithTrustList(options) {
    return this.loadRunner({ trustProject: false, ...options })
  }

  /** Runs `hook-runner trust --yes` in `directory`, which is relative to the project. */
  async trustHooks(directory = '.') {
    const { code, stderr } = await this.runCli(['trust', '--yes', '--cwd', directory])
    if (code !== 0) throw new Error(`trust exited with code ${code}: ${stderr}`)
  }

  /** Runs the installed `hook-runner` command. */
  runCli(args, options) {
    return runProcess(INSTALLED_CLI_PATH, args, this.#addDefaults(options))
  }

  runNode(args, options) {
    return runProcess(process.execPath, args, this.#addDefaults(options))
  }

  /** Runs `source` as an async function body in a new Node process, after `shellSetup`, with `HookRunner` in scope. */
  runHost(source, { shellSetup = '', ...options } = {}) {
    const script = `${REQUIRE_STATEMENT} (async () => { ${source} })()`
    const args = ['-c', `${shellSetup}\nexec "$0" -e "$1"`, process.execPath, script]
    return runProcess('/bin/sh', args, this.#addDefaults(options))
  }

  #addDefaults(options) {
    return { cwd: this.cwd, ...options, env: { ...this.env, ...options?.env } }
  }
}

function closeAfterTest(runner) {
  onTestFinished(() => runner.close())
  return runner
}

/** `files` maps file names to contents, as `writeFile` takes them. */
export function createProject(files = {}, directoryName = 'project') {
  const project = new Project(directoryName)
  for (const [file, content] of Object.entries(files)) project.writeFile(file, content)
  return project
}

/** Creates a project that has the installed package in `node_modules` and a copy of its skill in `skill/`. */
export function createProjectWithPackage() {
  const project = createProject()
  fs.symlinkSync(INSTALLED_MODULES_DIRECTORY, project.resolvePath('node_modules'))
  const skillDirectory = project.resolvePath('node_modules/hook-runner/skills/hook-system')
  fs.cpSync(skillDirectory, project.resolvePath('skill'), { recursive: true })
  return project
}
