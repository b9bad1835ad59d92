#!/usr/bin/env node
const { tool_input: input } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
if (/reset --hard/.test(input.command ?? '')) {
  console.error('Not allowed')
  process.exit(2)
}
