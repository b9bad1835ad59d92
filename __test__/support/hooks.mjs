// Builds hook definitions and reads hook results.

/** A fake key that the secret patterns match. */
export const API_KEY = `sk-${'a1'.repeat(20)}`

/** Returns a shell command that prints `value` as one line of JSON. */
export function buildPrintCommand(value) {
  const escapedJson = JSON.stringify(value).replaceAll("'", "'\\''")
  return `printf '%s\\n' '${escapedJson}'`
}

export function getStatuses(result) {
  return result.hooks.map(({ status }) => status)
}

/** Runs the `PreToolUse` hooks for the tool `bash` and returns their messages. */
export function getMessages(runner) {
  return runner.runPreToolUse('bash', '{}').messages
}

/** Runs the `PreToolUse` hooks for `toolName` and returns their decision. */
export function getDecision(runner, toolName = 'bash') {
  return runner.runPreToolUse(toolName, '{}').decision
}
