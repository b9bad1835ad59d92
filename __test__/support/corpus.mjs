// Runs one case of fixtures/corpus.mjs cold and warm, and compares the results.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect } from 'vitest'
import { listChildProcesses } from './processes.mjs'
import { createProject } from './project.mjs'
import { callAroundPoolRefill, callUntilWarm, expectStartMode, waitForPoolRefill } from './warm.mjs'

const TOOL_INPUT = '{"text":"it\'s $HOME\\n中"}'

/** Statements that append the hook's process id to the file `pids`. */
const RECORD_PID_STATEMENTS = {
  node: "require('fs').appendFileSync('pids', process.pid + ' ');",
  module: "import { appendFileSync as appendPid } from 'fs'; appendPid('pids', process.pid + ' ');",
  python: 'with open("pids", "a") as _: _.write(str(__import__("os").getpid()) + " ")\n',
  shell: 'printf "%s " $$ >>pids; ',
}

/** Inserts the statement that records the process id after any shebang, encoding comment or docstring. */
function addPidRecording(language, command, source) {
  const [, header, body] = source.match(/^((?:#.*\n)?(?:""".*\n)?)([^]*)/)
  const isModule = /\.m[jt]s|=module/.test(command) || /^import .* from /m.test(source)
  return header + RECORD_PID_STATEMENTS[isModule ? 'module' : language] + body
}

/** Writes the script that `command` names, and `bin/linked` as a symbolic link to it. */
function createCorpusProject(command, script, files) {
  const scriptName = command.match(/\b(h|json)\.\w+/)?.[0] ?? 'target'
  const project = createProject({ [scriptName]: script, ...files })
  fs.mkdirSync(project.resolvePath('bin'))
  fs.symlinkSync(`../${scriptName}`, project.resolvePath('bin/linked'))
  if (command.startsWith('venv')) execFileSync('python3', ['-m', 'venv', '--without-pip', project.resolvePath('venv')])
  return project
}

/** Runs the hook once. `behavior` is everything that must not depend on the start mode. */
function observeHook(project, runner) {
  for (const file of ['out', 'pids']) fs.rmSync(project.resolvePath(file), { force: true })
  const result = runner.runPreToolUse('bash', TOOL_INPUT)
  const behavior = {
    ...result,
    // Node's warnings have its process id.
    messages: result.messages.map((message) => message.replace(/\(node:\d+\)/, '(node)')),
    hooks: result.hooks.map((record) => ({ ...record, durationMs: 0, startMode: undefined })),
    fileNames: fs.readdirSync(project.cwd),
    outputFile: project.hasFile('out') && project.readFile('out'),
  }
  return { result, behavior }
}

/** `env` is added to the hook's environment. fixtures/corpus.mjs describes the case's options. */
export async function expectWarmEqualsCold(language, [command, source, caseOptions], env) {
  const { startMode = 'warm', recordsPid = true, files, env: caseEnv } = caseOptions ?? {}
  const script = addPidRecording(language, command, source)
  const project = createCorpusProject(command, script, files)
  const options = { sessionId: 's', env: { ...env, ...caseEnv, SOURCE: script } }
  const coldRunner = project.createRunner({ preToolUse: [command] }, { ...options, warm: false })
  const warmRunner = project.createRunner({ preToolUse: [command] }, { ...options, warm: true })

  // The first run may create files, such as `__pycache__`, that later runs see.
  observeHook(project, coldRunner)
  const reference = observeHook(project, coldRunner)
  expectStartMode(reference.result, 'cold')

  let pidsBeforeCall
  function runAndCompare() {
    pidsBeforeCall = listChildProcesses().map(({ pid }) => pid)
    const { result, behavior } = observeHook(project, warmRunner)
    expect(behavior).toEqual(reference.behavior)
    return result
  }

  if (startMode === 'cold') {
    await callAroundPoolRefill(runAndCompare, 'cold')
    // A warm process that declined its job must not affect the next call.
    expectStartMode(runAndCompare(), 'cold')
    return
  }
  await callUntilWarm(runAndCompare)
  // This process has the hints of the first, and is not forked during the call.
  await waitForPoolRefill()
  await callUntilWarm(runAndCompare)
  if (recordsPid) {
    // Independent evidence for `startMode`: the hook's process existed before the call.
    const hookPid = Number(project.readFile('pids').split(' ')[0])
    expect(pidsBeforeCall).toContain(hookPid)
  }
}
