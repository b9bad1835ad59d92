// Measures synchronous and batched webhooks against a server on loopback.
/** @import { Action } from './interleave.mjs' */
/** @import { Build } from './types.js' */
import assert from 'node:assert'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { benchmarkDirectory } from './environment.mjs'
import { CALL_MODES } from './harness.mjs'
import { measureActions } from './interleave.mjs'
import { createProject } from './projects.mjs'
import { printMeasurements } from './report.mjs'
import { computeMedian, getSeries } from './statistics.mjs'

// The batched load is 20,000 events per second for 10 seconds.
const TICK_MS = 10
const TICK_COUNT = 1000
const EVENTS_PER_TICK = 200

/**
 * Every second call is one that the server denies.
 * @param {number} callIndex
 */
function expectsDeny(callIndex) {
  return callIndex % 2 === 1
}

/** @param {number} callIndex */
function getToolInput(callIndex) {
  return expectsDeny(callIndex) ? 'git reset --hard' : 'ls'
}

/**
 * Sends the same body as the runner's webhook, using `fetch`.
 * @param {string} url
 * @param {number} callIndex
 */
async function postWithFetch(url, callIndex) {
  const context = {
    tool_name: 'bash',
    tool_args: getToolInput(callIndex),
    session_id: 'bench',
    working_dir: benchmarkDirectory,
    turn_number: 0,
  }
  const body = JSON.stringify({ hook_name: url, trigger: 'pre_tool', event: 'pre_tool_execution', context })
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  const { result } = JSON.parse(await response.text())
  assert(result === (expectsDeny(callIndex) ? 'deny' : 'ok'))
}

/**
 * @param {Build[]} builds
 * @param {string} url
 */
async function measureSynchronousWebhooks(builds, url) {
  /** @type {Map<string, Action>} */
  const actions = new Map()
  for (const build of builds) {
    const runner = new build.HookRunner({ preToolUse: [{ url }] })
    // One `fetch` batch per build, so that the same action precedes each build's batches.
    actions.set(`${build.name} fetch`, (callIndex) => postWithFetch(url, callIndex))
    actions.set(`${build.name} sync`, (callIndex) => {
      const { denied } = runner.runPreToolUse('bash', getToolInput(callIndex))
      assert(denied === expectsDeny(callIndex))
    })
    actions.set(`${build.name} async`, async (callIndex) => {
      const { denied } = await runner.runPreToolUseAsync('bash', getToolInput(callIndex))
      assert(denied === expectsDeny(callIndex))
    })
  }
  const samples = await measureActions(actions, { batchSize: 100, roundCount: 60 })

  const fetchMedian = computeMedian(getSeries(samples, 'current fetch'))
  const measurements = [{ label: '`fetch` with keep-alive, µs', values: [fetchMedian] }]
  for (const callMode of CALL_MODES) {
    const medians = builds.map((build) => computeMedian(getSeries(samples, `${build.name} ${callMode}`)))
    measurements.push(
      { label: `\`PreToolUse\` webhook, ${callMode}, µs`, values: medians },
      { label: `Speedup over \`fetch\`, ${callMode}`, values: [fetchMedian / medians[0]] },
    )
  }
  return measurements
}

/** @param {string} url */
async function fetchEventCount(url) {
  const response = await fetch(`${url}/count`)
  return Number(await response.text())
}

/**
 * @param {Build} build
 * @param {string} url
 */
async function measureBatchedWebhook({ HookRunner }, url) {
  const configText = `[[async_webhooks]]\ntrigger = "post_tool"\nurl = "${url}"\nbatch_size = 100`
  const { cwd } = createProject('hooks.toml', configText)
  const runner = HookRunner.fromFile(path.join(cwd, 'hooks.toml'))
  const initialEventCount = await fetchEventCount(url)

  const enqueueDurationsUs = []
  const rssMbByTick = []
  const startTime = performance.now()
  for (let tick = 0; tick < TICK_COUNT; tick++) {
    const tickStartTime = performance.now()
    for (let index = 0; index < EVENTS_PER_TICK; index++) runner.runPostToolUse('bash', '{"command":"ls"}', 'output')
    enqueueDurationsUs.push(((performance.now() - tickStartTime) * 1000) / EVENTS_PER_TICK)
    rssMbByTick.push(process.memoryUsage.rss() / 2 ** 20)
    const nextTickTime = startTime + (tick + 1) * TICK_MS
    await sleep(Math.max(0, nextTickTime - performance.now()))
  }
  await runner.flush()
  const deliveryMs = performance.now() - startTime

  const deliveredCount = (await fetchEventCount(url)) - initialEventCount
  assert.equal(deliveredCount, TICK_COUNT * EVENTS_PER_TICK)
  return { enqueueUs: computeMedian(enqueueDurationsUs), deliveryMs, rssMbByTick }
}

/** @param {Build[]} builds */
export async function measureWebhooks(builds) {
  const serverProcess = fork(path.join(benchmarkDirectory, 'webhook-server.mjs'))
  const [{ port }] = await once(serverProcess, 'message')
  const url = `http://127.0.0.1:${port}`

  const synchronousMeasurements = await measureSynchronousWebhooks(builds, url)
  // The batched load is continuous, so the builds run consecutively instead of interleaved.
  const batchResults = []
  for (const build of builds) batchResults.push(await measureBatchedWebhook(build, url))
  serverProcess.disconnect()

  // Both builds share this process, so its memory is reported only for the one that runs first.
  const { rssMbByTick } = batchResults[0]
  printMeasurements('Webhooks on loopback', builds, [
    ...synchronousMeasurements,
    { label: 'Enqueueing a batched event, µs', values: batchResults.map(({ enqueueUs }) => enqueueUs) },
    {
      label: 'Delivering 200,000 events enqueued over 10 s, s',
      values: batchResults.map(({ deliveryMs }) => deliveryMs / 1000),
      formatValue: (seconds) => seconds.toFixed(2),
    },
    { label: 'Host RSS after 2 s of batching, MB', values: [rssMbByTick[2000 / TICK_MS - 1]] },
    { label: 'Host RSS after 10 s of batching, MB', values: [rssMbByTick[TICK_COUNT - 1]] },
  ])
}
