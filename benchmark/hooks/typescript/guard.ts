import { readFileSync } from 'node:fs'
import { type ToolInput, findViolatedRule } from './rules.ts'

const payload: { tool_input: ToolInput } = JSON.parse(readFileSync(0, 'utf8'))
const rule = findViolatedRule(payload.tool_input)
if (rule) {
  console.error(rule.reason)
  process.exit(2)
}
