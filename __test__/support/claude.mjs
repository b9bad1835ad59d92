// Builds Claude Code configs and handlers.
import { buildPrintCommand } from './hooks.mjs'
import { createProject } from './project.mjs'

/** `handler` is a command, or a handler object whose `type` defaults to `command`. */
export function buildHandler(handler) {
  const fields = typeof handler === 'string' ? { command: handler } : handler
  return { type: 'command', ...fields }
}

export function buildClaudeConfig(event, handlers, matcher) {
  return { hooks: { [event]: [{ matcher, hooks: handlers.map(buildHandler) }] } }
}

export function createClaudeRunner(event, handlers, matcher, options) {
  return createProject().createRunner(buildClaudeConfig(event, handlers, matcher), options)
}

/** Returns a command that prints `fields` as the `hookSpecificOutput` of `hookEventName`. */
export function buildSpecificOutputCommand(hookEventName, fields) {
  return buildPrintCommand({ hookSpecificOutput: { hookEventName, ...fields } })
}

/** Returns a handler that prints the JavaScript `expression` as JSON, with its parsed stdin in scope as `payload`. */
export function buildNodeHandler(expression) {
  const source = `const payload = JSON.parse(fs.readFileSync(0)); console.log(JSON.stringify(${expression}))`
  return { command: 'node', args: ['-e', source] }
}

/** A handler that returns its stdin as a notice, for `getEchoedPayload`. */
export const ECHO_HANDLER = buildNodeHandler('{ systemMessage: JSON.stringify(payload) }')

export function getEchoedPayload(result) {
  return JSON.parse(result.notices[0])
}
