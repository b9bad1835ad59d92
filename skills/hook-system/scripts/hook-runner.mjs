#!/usr/bin/env node
// Re-exports the hook-runner package under the skill's file name. Import it, require it, or run it as the CLI.
import { createRequire } from 'node:module'

export { HookRunner } from 'hook-runner'

if (import.meta.main) {
  const require = createRequire(import.meta.url)
  const cli = require('hook-runner/cli')
  cli.main(process.argv.slice(2))
}
