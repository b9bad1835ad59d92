// Several runners in one process: they share threads and descriptors, and do not delay each other.
import { expect, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { isProcessAlive } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { startServer } from '../support/server.mjs'
import { waitUntil } from '../support/wait.mjs'
import { callUntilWarm, listWarmProcesses, waitForPoolRefill } from '../support/warm.mjs'
import { WEBHOOK_OPTIONS, buildWebhookToml } from '../support/webhooks.mjs'

/** Runs until the test aborts it. */
const SLOW_HOOK = { command: 'echo >>started; exec sleep 600', timeoutMs: Infinity }

function countStartedHooks(project) {
  return project.hasFile('started') ? project.readFile('started').length : 0
}

test.each([40, 600])("%d slow calls on one runner do not delay another runner's call", async (callCount) => {
  const project = createProject()
  const slowRunner = project.createRunner({ preToolUse: [SLOW_HOOK] })
  const controller = new AbortController()
  const slowCalls = Array.from({ length: callCount }, () => slowRunner.runPreToolUseAsync('a', '', controller))
  await waitUntil(() => countStartedHooks(project) >= 32)

  const result = await project.createRunner({ preToolUse: ['exit 2'] }).runPreToolUseAsync('a', '')
  expect(result.decision).toBe('deny')
  await slowRunner.close({ timeoutMs: 0 })
  controller.abort()
  await Promise.allSettled(slowCalls)
})

test("40 slow background hooks on one runner do not delay another runner's background hook", async () => {
  const project = createProject()
  const slowRunner = project.createRunner({ preToolUse: [{ ...SLOW_HOOK, async: true }] })
  for (let index = 0; index < 40; index++) slowRunner.runPreToolUse('a', '')
  await waitUntil(() => countStartedHooks(project) >= 16)

  const runner = project.createRunner({ preToolUse: [{ command: 'touch finished', async: true }] })
  runner.runPreToolUse('a', '')
  await runner.close()
  expect(project.hasFile('finished')).toBe(true)
  await slowRunner.close({ timeoutMs: 0 })
})

test('close() keeps the warm processes that another runner uses', async () => {
  const project = createProject()
  const runners = [0, 1].map(() => project.createRunner({ preToolUse: ['node -e 0'] }))
  for (const runner of runners) await callUntilWarm(() => runner.runPreToolUse('a', ''))
  await waitForPoolRefill()
  const { pid } = listWarmProcesses().find(({ commandLine }) => commandLine.includes('node'))

  await project.createRunner({}).close()
  await runners[0].close()
  expect(isProcessAlive(pid)).toBe(true)
  await runners[1].close()
  expect(isProcessAlive(pid)).toBe(false)
})

test("unresponsive collectors do not delay another runner's batch", async () => {
  const servers = [await startServer(), await startServer()]
  await servers[0].setResponses({ fault: 'hang' })
  function createRunnerWithEvent(server) {
    const extraToml = 'trigger = "post_tool"\nbatch_size = 1\ntimeout_secs = 600'
    const project = createProject({ 'a.toml': buildWebhookToml('async_webhooks', server.url, extraToml) })
    const runner = project.createRunnerFromFile('a.toml', WEBHOOK_OPTIONS)
    runner.runPostToolUse('a', '', 'output')
    return runner
  }
  for (let index = 0; index < 20; index++) createRunnerWithEvent(servers[0])
  await createRunnerWithEvent(servers[1]).flush()
  expect(await servers[1].listAcceptedEvents()).toHaveLength(1)
  await servers[0].stopServer()
})

test.runIf(IS_LINUX).each([
  ['one state directory', "'state'"],
  ['a state directory each', "'state/' + index"],
])(
  '1,000 runners with batched webhooks and %s use a bounded number of descriptors and threads',
  async (_, stateDir) => {
    const server = await startServer()
    const extraToml = 'trigger = "post_tool"\nflush_interval_ms = 600000'
    const project = createProject({
      '~/.atomcode/hooks/hooks.toml': buildWebhookToml('async_webhooks', server.url, extraToml),
    })
    const { stdout, stderr } = await project.runHost(
      `const countResources = () => ['fd', 'task'].map((name) => require('fs').readdirSync('/proc/self/' + name).length)
     const initialCounts = countResources()
     const runners = Array.from({ length: 1000 }, (_, index) => HookRunner.load({ stateDir: ${stateDir} }))
     const notices = []
     for (const output of ['first', 'second']) {
       for (const runner of runners) {
         notices.push(...runner.runPreToolUse('a', '').notices, ...runner.runPostToolUse('a', '', output).notices)
       }
     }
     const busyCounts = countResources()
     await Promise.all(runners.map((runner) => runner.close()))
     const growths = [busyCounts, countResources()].flatMap((counts) => counts.map((count, index) => count - initialCounts[index]))
     console.log(JSON.stringify({ notices, growths }))`,
      { ...WEBHOOK_OPTIONS, shellSetup: 'ulimit -n 1024' },
    )
    expect(stderr).toBe('')
    const { notices, growths } = JSON.parse(stdout)
    expect(notices).toEqual([])
    expect(Math.max(...growths)).toBeLessThan(50)
    expect(await server.listAcceptedEvents()).toHaveLength(2000)
    // An evicted segment is continued, so a runner's two events share a batch.
    expect((await server.listRequests()).length).toBeLessThanOrEqual(1000)
  },
)
