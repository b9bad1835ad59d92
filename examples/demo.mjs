// Allows one call, denies one call and redacts one output. `npm start` runs this file.
import { join } from 'node:path'
import { HookRunner } from 'hook-runner'

/** @param {string} name The name of a script in the skill's hooks directory, without its extension. */
function createScriptHook(name) {
  const scriptPath = join(import.meta.dirname, '../skills/hook-system/scripts/hooks', `${name}.mjs`)
  return { name, command: process.execPath, args: [scriptPath] }
}

const runner = new HookRunner({
  preToolUse: [createScriptHook('validate-path')],
  postToolUse: [createScriptHook('filter-secrets')],
})

for (const path of ['README.md', '../../etc/passwd']) {
  const { allow, reason } = runner.runPreToolUse('read_file', { path })
  console.log(allow ? `passed    read_file ${path}` : `denied    read_file ${path}: ${reason}`)
}

const { output } = runner.runPostToolUse('read_file', { path: '.env' }, `OPENAI_API_KEY=sk-${'0'.repeat(40)}`)
console.log(`redacted  read_file .env: ${output}`)
