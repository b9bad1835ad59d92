// Runs hooks through the sync and async methods, with warm starts enabled and disabled.
import { IS_LINUX } from './platform.mjs'
import { createProject } from './project.mjs'
import { callAroundPoolRefill, callUntilWarm, expectStartMode } from './warm.mjs'

export const MODES = ['sync cold', 'sync warm', 'async cold', 'async warm']

/** True unless the hook is a single Node or Python command. */
function requiresShell(hook) {
  const command = typeof hook === 'string' ? hook : hook.command
  const unquotedText = command.replaceAll(/"(\\.|[^"])*"/g, '')
  return !/^(node |python3 |\S+\.py$)[^;&|<>]*$/.test(unquotedText)
}

function getExpectedStartMode(isWarmEnabled, config, startMode) {
  if (startMode !== 'warm') return startMode
  // Shells start warm only on Linux.
  const canStartWarm = IS_LINUX || !Object.values(config).flat().some(requiresShell)
  return isWarmEnabled && canStartWarm ? 'warm' : 'cold'
}

/**
 * Returns `runPreToolUse` and `runPostToolUse` for one of `MODES`. Every call asserts the start mode of its hooks, and
 * in a warm mode runs them more than once. The `startMode` option is the expected value in a warm mode: `'warm'` by
 * default, `'cold'` for a hook that must start cold, or `'none'` for one that starts no process in any mode.
 */
export function createRunnerForMode(mode, project, config) {
  const isWarmEnabled = mode.endsWith('warm')
  const runner = project.createRunner(config, { warm: isWarmEnabled })

  async function callInMode(syncMethod, args, startMode = 'warm') {
    const method = mode.startsWith('async') ? `${syncMethod}Async` : syncMethod
    const runCall = () => runner[method](...args)
    const expectedStartMode = getExpectedStartMode(isWarmEnabled, config, startMode)
    if (expectedStartMode === 'warm') return callUntilWarm(runCall)
    if (isWarmEnabled) return callAroundPoolRefill(runCall, expectedStartMode)
    const result = await runCall()
    expectStartMode(result, expectedStartMode)
    return result
  }

  return {
    runPreToolUse: (toolName, input, options) => callInMode('runPreToolUse', [toolName, input], options?.startMode),
    runPostToolUse: (toolName, input, output) => callInMode('runPostToolUse', [toolName, input, output]),
  }
}

/** Runs `hook` as the only PreToolUse hook in one of `MODES`, and returns the result. */
export function runGuardInMode(mode, hook, { project = createProject(), input = '{}', startMode } = {}) {
  return createRunnerForMode(mode, project, { preToolUse: [hook] }).runPreToolUse('bash', input, { startMode })
}
