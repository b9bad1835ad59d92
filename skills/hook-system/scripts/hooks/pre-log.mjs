// Appends one line for each tool call to hooks.log, or to the file named by HOOK_LOG_FILE, in the call's `cwd`.
// The input is omitted, since it may contain secrets.
import { appendFileSync, readFileSync } from 'node:fs'
import path from 'node:path'

const { HOOK_EVENT: event, HOOK_TOOL_NAME: toolName, HOOK_LOG_FILE: logPath = 'hooks.log' } = process.env
const payload = JSON.parse(readFileSync(0, 'utf8') || '{}')
const cwd = payload.cwd ?? payload.working_dir ?? process.cwd()

const logLine = JSON.stringify({ time: new Date(), event, tool: toolName })
appendFileSync(path.resolve(cwd, logPath), `${logLine}\n`, { mode: 0o600 })
console.log(`Calling ${toolName}`)
