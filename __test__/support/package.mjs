// The package under test: the working tree, and its tarball as installed by global-setup.mjs.
import { createRequire } from 'node:module'
import path from 'node:path'
import { inject } from 'vitest'

export const REPOSITORY_DIRECTORY = path.resolve(import.meta.dirname, '../..')
export const INSTALLED_MODULES_DIRECTORY = path.join(inject('setup').installDirectory, 'node_modules')
export const INSTALLED_CLI_PATH = path.join(INSTALLED_MODULES_DIRECTORY, '.bin/hook-runner')

export const { HookRunner } = createRequire(import.meta.url)(REPOSITORY_DIRECTORY)

/** A CommonJS statement that brings the working tree's `HookRunner` into scope in another process or a worker. */
export const REQUIRE_STATEMENT = `const { HookRunner } = require(${JSON.stringify(REPOSITORY_DIRECTORY)});`
