import path from 'node:path'
import { expect, inject } from 'vitest'
import { runProcess } from './processes.mjs'

/** Runs npm in `project` and asserts that it succeeds. A source build uses the machine's Rust toolchain. */
export async function runNpm(project, args, extraEnv) {
  const { realHomeDirectory } = inject('setup')
  const env = {
    CARGO_HOME: process.env.CARGO_HOME ?? path.join(realHomeDirectory, '.cargo'),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(realHomeDirectory, '.rustup'),
    ...extraEnv,
  }
  const { code, stderr } = await runProcess('npm', [...args, '--no-audit'], { cwd: project.cwd, env })
  expect(code, stderr).toBe(0)
}
