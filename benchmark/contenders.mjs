// Adapts hook-runner and each peer to one interface. Only workers import this module.
/** @import { CommandHook, Contender, ToolCall } from './types.js' */
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

/** @typedef {{ denied: boolean, stdout: string }} CallResult */
/** @typedef {(call: ToolCall) => CallResult | Promise<CallResult>} RunHooks */
/**
 * @typedef {object} Adapter
 * @property {RunHooks} runHooks
 * @property {() => unknown} [startSession] Fires `SessionStart`. No hook handles it, so the peers have no work to do.
 */
/** @typedef {{ exitCode: number | null, stdout: string }} ProcessResult */

const cwd = process.cwd()

/**
 * @param {CommandHook[]} hooks
 * @param {ToolCall} call
 */
function selectHooks(hooks, { toolName, event = 'PreToolUse' }) {
  return hooks.filter((hook) => {
    if ((hook.event ?? 'PreToolUse') !== event) return false
    return !hook.matcher || hook.matcher.split('|').includes(toolName)
  })
}

/** @param {ToolCall} call */
function buildPayload({ toolName, input, output, event = 'PreToolUse' }) {
  return {
    session_id: 'bench',
    transcript_path: '',
    cwd,
    hook_event_name: event,
    tool_name: toolName,
    tool_input: input,
    tool_response: output,
  }
}

/**
 * @param {CommandHook} hook
 * @param {ToolCall} call
 * @returns {NodeJS.ProcessEnv}
 */
function buildVariables(hook, call) {
  if (!hook.usesVariables) return {}
  return { HOOK_TOOL_NAME: call.toolName, HOOK_TOOL_INPUT: JSON.stringify(call.input) }
}

/**
 * @param {ProcessResult[]} results
 * @returns {CallResult}
 */
function mergeProcessResults(results) {
  for (const { exitCode } of results) {
    if (exitCode !== 0 && exitCode !== 2) throw new Error(`A hook exited with code ${exitCode}; expected 0 or 2`)
  }
  const stdout = results.map((result) => result.stdout.trim()).join('')
  const denied = results.some(({ exitCode }) => exitCode === 2) || stdout.includes('"deny"')
  return { denied, stdout }
}

/**
 * @param {Contender} contender
 * @param {CommandHook[]} hooks
 * @returns {Promise<Adapter>}
 */
async function createHookRunnerAdapter({ implementation, buildDirectory = '' }, hooks) {
  /** @type {typeof import('../index.js')} */
  const { HookRunner } = await import(pathToFileURL(path.join(buildDirectory, 'index.js')).href)
  /** @type {Record<string, object[]>} */
  const config = { PreToolUse: [], PostToolUse: [] }
  for (const { command, matcher, usesVariables, event = 'PreToolUse' } of hooks) {
    // The SKILL.md dialect sets the variables. The Claude Code dialect sends the payload on stdin only.
    const entry = usesVariables ? { command, matcher } : { matcher, hooks: [{ type: 'command', command }] }
    config[event].push(entry)
  }
  const runner = new HookRunner(config)
  const preToolMethod = implementation === 'sync' ? 'runPreToolUse' : 'runPreToolUseAsync'
  const postToolMethod = implementation === 'sync' ? 'runPostToolUse' : 'runPostToolUseAsync'
  const eventMethod = implementation === 'sync' ? 'run' : 'runAsync'

  /** @type {RunHooks} */
  async function runHooks({ toolName, input, output }) {
    const result =
      output === undefined
        ? await runner[preToolMethod](toolName, input)
        : await runner[postToolMethod](toolName, input, output)
    if (result.hooks.some(({ cause }) => cause)) throw new Error(result.notices.join())
    return { denied: result.denied, stdout: result.messages.join('') }
  }
  return { runHooks, startSession: () => runner[eventMethod]('SessionStart', { source: 'startup' }) }
}

/**
 * @param {CommandHook[]} hooks
 * @returns {RunHooks}
 */
function createSpawnSyncAdapter(hooks) {
  return (call) => {
    const input = JSON.stringify(buildPayload(call))
    const results = []
    for (const hook of selectHooks(hooks, call)) {
      const env = { ...process.env, ...buildVariables(hook, call) }
      const { status, stdout } = spawnSync('/bin/sh', ['-c', hook.command], { input, encoding: 'utf8', env })
      results.push({ exitCode: status, stdout })
    }
    return mergeProcessResults(results)
  }
}

/**
 * @param {CommandHook} hook
 * @param {ToolCall} call
 * @param {string} stdin
 * @returns {Promise<ProcessResult>}
 */
async function spawnHook(hook, call, stdin) {
  const child = spawn('/bin/sh', ['-c', hook.command], { env: { ...process.env, ...buildVariables(hook, call) } })
  let stdout = ''
  child.stdout.setEncoding('utf8')
  child.stdout.on('data', (chunk) => {
    stdout += chunk
  })
  child.stderr.resume()
  // Ignore EPIPE from a hook that exits without reading stdin.
  child.stdin.on('error', () => {})
  child.stdin.end(stdin)
  const [exitCode] = await once(child, 'close')
  return { exitCode, stdout }
}

/**
 * @param {CommandHook[]} hooks
 * @returns {RunHooks}
 */
function createSpawnAdapter(hooks) {
  return async (call) => {
    const stdin = JSON.stringify(buildPayload(call))
    const results = await Promise.all(selectHooks(hooks, call).map((hook) => spawnHook(hook, call, stdin)))
    return mergeProcessResults(results)
  }
}

/**
 * @param {CommandHook[]} hooks
 * @returns {Promise<RunHooks>}
 */
async function createGeminiAdapter(hooks) {
  console.debug = () => {}
  // Import only this module: the whole package would increase the worker's memory, which slows each fork.
  const specifier = '@google/gemini-cli-core/dist/src/hooks/hookRunner.js'
  const { HookRunner } = await import(specifier)
  const runner = new HookRunner({
    sanitizationConfig: {
      enableEnvironmentVariableRedaction: false,
      allowedEnvironmentVariables: [],
      blockedEnvironmentVariables: [],
    },
    storage: { getPlansDir: () => cwd },
  })

  return async (call) => {
    const configs = selectHooks(hooks, call).map((hook) => ({
      type: 'command',
      command: hook.command,
      env: buildVariables(hook, call),
    }))
    const results = await runner.executeHooksParallel(configs, 'BeforeTool', buildPayload(call))
    return mergeProcessResults(results)
  }
}

/**
 * @param {Contender} contender
 * @param {CommandHook[]} hooks
 * @returns {Promise<Adapter>}
 */
export async function createAdapter(contender, hooks) {
  switch (contender.implementation) {
    case 'sync':
    case 'async':
      return createHookRunnerAdapter(contender, hooks)
    case 'spawnSync':
      return { runHooks: createSpawnSyncAdapter(hooks) }
    case 'spawn':
      return { runHooks: createSpawnAdapter(hooks) }
    case 'gemini':
      return { runHooks: await createGeminiAdapter(hooks) }
  }
}
