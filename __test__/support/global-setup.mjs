// Packs the package and installs the tarball once, for the tests that use the installed package.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

function runNpm(args, temporaryRoot, cwd) {
  const env = { ...process.env, HOOK_RUNNER_SKIP_BUILD: '1', npm_config_cache: path.join(temporaryRoot, 'npm-cache') }
  return execFileSync('npm', [...args, '--loglevel=error'], { cwd, env, encoding: 'utf8' })
}

function evaluatePython(expression) {
  return execFileSync('python3', ['-c', `import sys; print(${expression})`], { encoding: 'utf8' }).trim()
}

export default function setUpSuite({ provide }) {
  const temporaryRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'hook-runner-test-')))
  const packOutput = runNpm(['pack', '--pack-destination', temporaryRoot], temporaryRoot)
  const tarballPath = path.join(temporaryRoot, packOutput.trim().split('\n').at(-1))

  const installDirectory = path.join(temporaryRoot, 'installed')
  fs.mkdirSync(installDirectory)
  fs.writeFileSync(path.join(installDirectory, 'package.json'), '{}')
  runNpm(['install', '--offline', '--no-audit', tarballPath], temporaryRoot, installDirectory)

  provide('setup', {
    temporaryRoot,
    tarballPath,
    installDirectory,
    // Only the tests of launchers use a version manager's shim. The others use the interpreter that it resolves to.
    pythonDirectory: path.dirname(evaluatePython('sys.executable')),
    pythonMinorVersion: Number(evaluatePython('sys.version_info.minor')),
    realHomeDirectory: os.homedir(),
  })
  return () => fs.rmSync(temporaryRoot, { recursive: true, force: true })
}
