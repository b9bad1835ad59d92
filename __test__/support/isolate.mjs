// Isolates every test, and every process that it starts, from the real home directory and the user's environment.
import fs from 'node:fs'
import path from 'node:path'
import { inject } from 'vitest'

const REMOVED_VARIABLE_PATTERN = /^(XDG_|CLAUDE|HOOK_|GIT_|PYTHON|NODE_EXTRA_CA_CERTS|FORCE_COLOR|COLUMNS)|_proxy$/i

const { temporaryRoot, pythonDirectory } = inject('setup')
process.env.HOME = fs.mkdtempSync(path.join(temporaryRoot, 'home-'))
process.env.PATH = [path.dirname(process.execPath), pythonDirectory, process.env.PATH].join(path.delimiter)

// The install tests need the proxy and certificate variables to reach the registry.
if (process.env.npm_lifecycle_event !== 'test:install') {
  for (const name of Object.keys(process.env)) {
    if (REMOVED_VARIABLE_PATTERN.test(name)) delete process.env[name]
  }
}
