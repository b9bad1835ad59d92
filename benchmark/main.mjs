// Usage: node benchmark/main.mjs [part...] [--baseline <directory>] [--chart]
// Runs all parts by default. docs/performance.md describes the parts and the options.
/** @import { Build } from './types.js' */
import fs from 'node:fs'
import os from 'node:os'
import { parseArgs } from 'node:util'
import { loadBuilds } from './builds.mjs'
import { renderChart } from './chart.mjs'
import { readProgramVersion } from './environment.mjs'
import {
  measureBursts,
  measureCallsAfterSessionStart,
  measureConcurrentCalls,
  measureFirstCalls,
  measurePausedCalls,
  measurePayloadSizes,
} from './latency.mjs'
import { measureConfigLoading } from './loading.mjs'
import { measureCallOverhead } from './overhead.mjs'
import { measureRedaction } from './redaction.mjs'
import { measureReplay } from './replay.mjs'
import { measureStartup } from './startup.mjs'
import { measureWebhooks } from './webhooks.mjs'

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { baseline: { type: 'string' }, chart: { type: 'boolean' } },
})

/** @param {Build[]} builds */
async function runPausedPart(builds) {
  const results = await measurePausedCalls(builds)
  if (options.chart) fs.writeFileSync(new URL('../docs/speed.svg', import.meta.url), renderChart(results))
}

/** @type {Record<string, (builds: Build[]) => unknown>} */
const PARTS = {
  paused: runPausedPart,
  burst: measureBursts,
  'first-call': measureFirstCalls,
  'session-start': measureCallsAfterSessionStart,
  concurrent: measureConcurrentCalls,
  payloads: measurePayloadSizes,
  replay: measureReplay,
  startup: measureStartup,
  webhooks: measureWebhooks,
  overhead: measureCallOverhead,
  loading: measureConfigLoading,
  redaction: measureRedaction,
}
if (process.platform !== 'linux') {
  // These parts read /proc.
  delete PARTS.replay
  delete PARTS.startup
}

const partNames = positionals.length > 0 ? positionals : Object.keys(PARTS)
for (const name of partNames) {
  if (!Object.hasOwn(PARTS, name)) {
    throw new Error(`Unknown part "${name}"; expected one of: ${Object.keys(PARTS).join(', ')}`)
  }
}
const builds = loadBuilds(options.baseline)

const cpus = os.cpus()
const machine = `${os.type()} ${os.arch()}, ${cpus.length} cores (${cpus[0].model})`
const versions = ['python3', 'jq', 'uv', 'bun'].map((name) => `${name} ${readProgramVersion(name) ?? 'not installed'}`)
console.log(`Node ${process.version}, ${versions.join(', ')}, ${machine}`)
if (options.baseline) console.log(`Baseline: ${options.baseline}. A ratio above 1 means the current build costs more.`)
for (const name of partNames) await PARTS[name](builds)
