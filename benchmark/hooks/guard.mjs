const { command = '' } = JSON.parse(process.env.HOOK_TOOL_INPUT ?? '{}')
if (/reset --hard/.test(command)) {
  console.error('Not allowed')
  process.exit(2)
}
console.log('Checked')
