import { readFileSync } from 'node:fs'

const { tool_input: input } = JSON.parse(readFileSync(0, 'utf8'))
if (/reset --hard/.test(input.command ?? '')) {
  console.error('Not allowed')
  process.exitCode = 2
}
