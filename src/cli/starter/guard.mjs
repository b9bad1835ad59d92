// Runs before each tool call. Exit code 2 denies the call, with stderr as the reason; exit code 0 does not block it.
// After editing this file, run `hook-runner trust` again.
import { readFileSync } from 'node:fs'

const { tool_input: input } = JSON.parse(readFileSync(0, 'utf8'))
const command = typeof input === 'string' ? input : String(input?.command ?? '')

const rules = [
  { pattern: /\brm\s+(-\S+\s+)*(-[a-z]*r|--recursive)/i, reason: 'Only the user may delete directories.' },
  { pattern: /\bgit\s+push\b.*\s(--force|-f)(\s|$)/, reason: 'Only the user may force-push.' },
]

const matchedRule = rules.find(({ pattern }) => pattern.test(command))
if (matchedRule) {
  console.error(matchedRule.reason)
  process.exit(2)
}
