// The hooks that the three framework examples share: they rewrite, deny, ask and redact.
import { HookRunner } from 'hook-runner'

export const runner = new HookRunner({
  preToolUse: [
    // The rewriting hook has the highest priority, so that the guards check the command that will run.
    { priority: 1, handler: ({ input }) => ({ input: { command: input.command.replace(/^sudo /, '') } }) },
    { name: 'no-deletes', command: `case "$HOOK_TOOL_INPUT" in *'rm -rf'*) echo 'No deleting' >&2; exit 2; esac` },
    ({ input }) => (input.command.startsWith('git push') ? { decision: 'ask', reason: 'Push?' } : undefined),
  ],
  postToolUse: [`printf %s "$HOOK_TOOL_OUTPUT" | sed 's/sk-[a-z0-9]*/[REDACTED]/g'`],
})

/** The commands that the mock model requests. In order, they trigger a deny, an ask, a rewrite and a redaction. */
export const commands = ['rm -rf /', 'git push', 'sudo whoami', 'env']

/**
 * A mock shell tool, which executes nothing.
 * @param {{ command: string }} input
 */
export function runMockCommand({ command }) {
  return command === 'env' ? 'KEY=sk-abc123' : `ran ${command}`
}

/**
 * A mock confirmation prompt, which always approves.
 * @param {{ reason: string }} request
 */
export function confirmToolCall({ reason }) {
  console.log(`asked: ${reason}`)
  return true
}
