// Checks each limit at its maximum and one above it, each in a child process with a memory limit and a timeout.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import os from 'node:os'
import path from 'node:path'
import { HookRunner } from '../../index.js'

const MIB = 2 ** 20
const MEMORY_LIMIT_KIB = 1536 * 1024
const TIMEOUT_MS = 30_000

function runGuard(entry, input = '') {
  return new HookRunner({ preToolUse: [entry] }).runPreToolUse('a', input)
}

function isOutputAccepted(byteCount, input) {
  const result = runGuard({ command: `head -c ${byteCount} /dev/zero | tr '\\0' x`, readsStdin: true }, input)
  return result.hooks[0].status === 'ok'
}

function isConfigAccepted(fileName, text) {
  fs.writeFileSync(fileName, text)
  try {
    HookRunner.fromFile(fileName)
    return true
  } catch (error) {
    assert.equal(error.code, 'HOOK_CONFIG')
    return false
  }
}

function buildNestedArrays(depth) {
  return '['.repeat(depth) + ']'.repeat(depth)
}

/** Each check returns whether its input was accepted. `excess` is the distance above the limit: 0 or 1. */
const LIMIT_CHECKS = {
  'payload size'(excess) {
    // The other payload fields take 2 bytes.
    return runGuard({ command: 'wc -c', readsStdin: true }, 'x'.repeat(64 * MIB - 2 + excess)).allow
  },
  'variable size'(excess) {
    const maxValueLength = 128 * 1024 - 'HOOK_TOOL_INPUT_PARSED=\0'.length
    return runGuard('printenv HOOK_TOOL_INPUT_PARSED >/dev/null; true', 'x'.repeat(maxValueLength + excess)).allow
  },
  'output size'(excess) {
    return isOutputAccepted(16 * MIB + excess)
  },
  'output size for a large payload'(excess) {
    return isOutputAccepted(40 * MIB + excess, 'x'.repeat(20 * MIB - 2))
  },
  'config size'(excess) {
    const json = JSON.stringify({ stop: Array(200_000).fill('true') })
    return isConfigAccepted('a.json', json.padEnd(4 * MIB + excess))
  },
  'JSON depth'(excess) {
    return isConfigAccepted('a.json', `{"$a":${buildNestedArrays(127 + excess)}}`)
  },
  'YAML depth'(excess) {
    return isConfigAccepted('a.yaml', `_a: ${buildNestedArrays(127 + excess)}`)
  },
  'YAML alias expansion'(excess) {
    return isConfigAccepted('a.yaml', `_a: &a ${'x'.repeat(MIB - 1000)}\n_b: [${'*a,'.repeat(15 + excess)}]`)
  },
  'runner nesting depth'(excess) {
    process.env.HOOK_RUNNER_DEPTH = String(3 + excess)
    return runGuard('true').hooks[0].status === 'ok'
  },
  'consecutive blocked stops'(excess) {
    const runner = new HookRunner({ stop: [() => ({ decision: 'deny' })] })
    const results = Array.from({ length: 8 + excess }, () => runner.run('Stop'))
    return results.at(-1).denied
  },
  async 'concurrent hooks'(excess) {
    // A barrier: each hook waits until all have started, so the hooks time out if one is queued.
    const hookCount = Math.max(32, 4 * os.availableParallelism()) + excess
    const barrierFile = `started${excess}`
    const command = `echo >>${barrierFile}; until [ $(wc -l <${barrierFile}) -ge ${hookCount} ]; do sleep 0.1; done`
    const runner = new HookRunner({ preToolUse: [{ command, timeoutMs: 3000 }] })
    const results = await Promise.all(Array.from({ length: hookCount }, () => runner.runPreToolUseAsync('a', '')))
    return results.every(({ notices }) => notices.length === 0)
  },
  async 'spool size'(excess) {
    // The collector accepts no request, so every event stays in the spool.
    const collector = http.createServer((request) => request.socket.destroy())
    await once(collector.listen(0, '127.0.0.1').unref(), 'listening')
    const url = `http://127.0.0.1:${collector.address().port}`
    fs.writeFileSync(
      'a.toml',
      `[[async_webhooks]]\ntrigger = "post_tool"\nurl = "${url}"\nflush_interval_ms = 600000\nbatch_size = 1000`,
    )
    const runner = HookRunner.fromFile('a.toml', { stateDir: `state${excess}` })
    const results = Array.from({ length: 256 + excess }, () => runner.runPostToolUse('a', '', 'x'.repeat(MIB)))
    return results.at(-1).hooks[0].status === 'queued'
  },
}

/** Runs this file as a child process for one check, and returns its measurement. */
function measureCheck(temporaryRoot, name, excess) {
  const command = [process.execPath, import.meta.filename, name, String(excess)]
  const homeDirectory = path.join(temporaryRoot, 'home')
  const { stdout, stderr } = spawnSync('sh', ['-c', `ulimit -d ${MEMORY_LIMIT_KIB}; exec "$@"`, 'sh', ...command], {
    cwd: path.join(temporaryRoot, 'project'),
    env: { ...process.env, HOME: homeDirectory, XDG_STATE_HOME: path.join(homeDirectory, 'state') },
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
  })
  assert(stdout, `${name}: ${stderr}`)
  return JSON.parse(stdout)
}

function formatMeasurement({ isAccepted, durationMs, peakRssMib }) {
  return `${isAccepted ? 'accepted' : 'rejected'} in ${durationMs} ms and ${peakRssMib} MiB`
}

export function runLimitChecks(temporaryRoot) {
  for (const name of Object.keys(LIMIT_CHECKS)) {
    const atLimit = measureCheck(temporaryRoot, name, 0)
    const aboveLimit = measureCheck(temporaryRoot, name, 1)
    console.log(`${name}: ${formatMeasurement(atLimit)}, ${formatMeasurement(aboveLimit)}`)
    assert.equal(atLimit.isAccepted, true, `${name}: an input at the limit was rejected`)
    assert.equal(aboveLimit.isAccepted, false, `${name}: an input above the limit was accepted`)
  }
}

if (import.meta.main) {
  const [name, excess] = process.argv.slice(2)
  const startTime = performance.now()
  const isAccepted = await LIMIT_CHECKS[name](Number(excess))
  const durationMs = Math.round(performance.now() - startTime)
  const peakRssMib = Math.floor(process.resourceUsage().maxRSS / 1024)
  console.log(JSON.stringify({ isAccepted, durationMs, peakRssMib }))
}
