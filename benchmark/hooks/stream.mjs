import path from 'node:path'

let text = ''
for await (const chunk of process.stdin) text += chunk
const { tool_input: input } = JSON.parse(text)
if (/reset --hard/.test(input.command ?? '') || path.basename(input.file_path ?? '') === '.env') {
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny' } }))
}
