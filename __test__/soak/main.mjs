// `npm run soak [callCount]` runs a load test with fault injection, then the limit checks.
// `npm run soak limits` runs only the limit checks. Linux only.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { runLimitChecks } from './limits.mjs'
import { runLoadTest } from './load.mjs'

const TIMEOUT_MINUTES = 30
const DEFAULT_CALL_COUNT = 60_000

const [argument = String(DEFAULT_CALL_COUNT)] = process.argv.slice(2)
if (!/^(limits|[1-9]\d*)$/.test(argument)) {
  console.error(`The argument must be a positive call count or "limits", but is "${argument}"`)
  process.exit(2)
}

const timeoutTimer = setTimeout(() => {
  throw new Error(`The soak test timed out after ${TIMEOUT_MINUTES} minutes`)
}, TIMEOUT_MINUTES * 60_000)
timeoutTimer.unref()

const temporaryRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'hook-runner-soak-')))
for (const name of ['home', 'tmp', 'project']) fs.mkdirSync(path.join(temporaryRoot, name))
try {
  if (argument !== 'limits') await runLoadTest(temporaryRoot, Number(argument))
  runLimitChecks(temporaryRoot)
} finally {
  fs.rmSync(temporaryRoot, { recursive: true })
}
