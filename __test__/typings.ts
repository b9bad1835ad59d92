// Type-checked by `tsc`, never executed: index.d.ts must accept valid usage and reject invalid usage.
import { HookRunner } from 'hook-runner'

const runner = new HookRunner({
  preToolUse: ['true', { command: 'true', priority: 1 }, ({ toolName }) => ({ message: toolName })],
})

runner.runPreToolUse('bash', { command: 'ls' }).input.command satisfies string
runner.runPostToolUse('bash', '{}', 'text').output satisfies string
runner.run('SessionStart', { source: 'resume' }).hooks[0].hookSpecificOutput?.watchPaths satisfies string[] | undefined
runner.run('on_turn_start', { turnNumber: 1 })
runner.register({ event: 'UserPromptSubmit', handler: async ({ prompt }) => ({ context: prompt.trim() }) })
runner.wrapTool('count', (input: { text: string }) => input.text.length)({ text: '' }) satisfies Promise<number>

// @ts-expect-error `prompt` must be a string
runner.run('UserPromptSubmit', { prompt: 1 })
// @ts-expect-error 'nope' is not a Decision
runner.register({ event: 'Stop', handler: () => ({ decision: 'nope' }) })
// @ts-expect-error a sync call cannot be aborted
runner.runPreToolUse('bash', '', { signal: AbortSignal.abort() })
