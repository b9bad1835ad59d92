// The command hooks that the latency parts measure.
/** @import { Scenario, ToolCall } from './types.js' */
import path from 'node:path'
import { pyenvShimDirectory } from './environment.mjs'

/** @param {string[]} commands */
function createStdinHooks(...commands) {
  return commands.map((command) => ({ command }))
}

const ECHO_OPTIONS = {
  hooks: [{ command: 'echo "Calling $HOOK_TOOL_NAME"', usesVariables: true }],
  deniedCommand: null,
  expectedStdout: 'Calling Bash',
}
const INLINE_NODE_COMMAND = `node -e "process.exit(/reset --hard/.test(JSON.parse(fs.readFileSync(0)).tool_input.command) ? 2 : 0)"`

/** @type {Scenario[]} */
export const SCENARIOS = [
  { name: 'echo', ...ECHO_OPTIONS },
  { name: 'echo, 500 MB host process', ...ECHO_OPTIONS, ballastMb: 500 },
  { name: 'Node script', hooks: [{ command: 'node hooks/guard.mjs', usesVariables: true }] },
  { name: 'Node script by shebang', hooks: createStdinHooks('hooks/guard.cjs') },
  { name: 'Node script, streamed stdin', hooks: createStdinHooks('node hooks/stream.mjs') },
  { name: 'ES module without process.exit', hooks: createStdinHooks('node hooks/module.mjs') },
  { name: 'TypeScript with an import', hooks: createStdinHooks('node hooks/typescript/guard.ts') },
  { name: 'Node script in a list', hooks: createStdinHooks('cd hooks && node guard.cjs') },
  { name: 'node -e', hooks: createStdinHooks(INLINE_NODE_COMMAND) },
  {
    name: 'three Node hooks',
    hooks: createStdinHooks('hooks/guard.cjs', 'node hooks/stream.mjs', 'node hooks/guard.cjs'),
  },
  { name: 'Python script', hooks: createStdinHooks('python3 hooks/guard.py') },
  {
    name: 'Python script in a list',
    hooks: createStdinHooks('[ -f hooks/guard.py ] && python3 hooks/guard.py || exit 2'),
  },
  { name: 'Python with imports', hooks: createStdinHooks('python3 hooks/imports.py') },
  {
    name: "Python through pyenv's shim",
    hooks: createStdinHooks('python3 hooks/guard.py'),
    env: { PATH: [pyenvShimDirectory, process.env.PATH].join(path.delimiter) },
    requiredProgram: 'pyenv',
  },
  { name: 'uv run', hooks: createStdinHooks('uv run hooks/uv_guard.py'), requiredProgram: 'uv' },
  { name: 'uv run by shebang', hooks: createStdinHooks('hooks/uv_guard.py'), requiredProgram: 'uv' },
  { name: 'bun', hooks: createStdinHooks('bun hooks/typescript/guard.ts'), requiredProgram: 'bun' },
  { name: 'bash script', hooks: createStdinHooks('hooks/guard.sh') },
  { name: 'bash calling jq', hooks: createStdinHooks('bash hooks/jq.sh') },
  { name: 'bash starting Node', hooks: createStdinHooks('hooks/wrapper.sh') },
  {
    name: 'block-no-verify',
    hooks: createStdinHooks('../node_modules/.bin/block-no-verify'),
    deniedCommand: 'git commit --no-verify',
  },
  { name: 'cc-safety-net', hooks: createStdinHooks('../node_modules/.bin/cc-safety-net hook --claude-code') },
  { name: 'shell command list', hooks: createStdinHooks('grep -q "reset --hard" && exit 2; exit 0') },
  { name: 'awk, always cold', hooks: createStdinHooks('awk "/reset --hard/ { exit 2 }"') },
]

/** @param {string[]} names */
export function getScenarios(...names) {
  return names.map((name) => {
    const scenario = SCENARIOS.find((candidate) => candidate.name === name)
    if (!scenario) throw new Error(`SCENARIOS has no scenario named "${name}"`)
    return scenario
  })
}

/**
 * Every fourth call uses the scenario's `deniedCommand`.
 * @param {Scenario} scenario
 * @param {number} callIndex
 * @returns {ToolCall}
 */
export function createToolCall({ deniedCommand = 'git reset --hard', expectedStdout, paddingBytes }, callIndex) {
  const expectsDeny = deniedCommand !== null && callIndex % 4 === 3
  const command = expectsDeny ? deniedCommand : `git log -n ${callIndex}`
  return { toolName: 'Bash', input: { command }, expectsDeny, expectedStdout, paddingBytes }
}
