import fs from 'node:fs'
import { expect, test } from 'vitest'
import { isProcessAlive } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'

test('200 concurrent calls return correct results with a limit of 256 file descriptors', async () => {
  const { stdout } = await createProject().runHost(
    `const runner = new HookRunner({ preToolUse: ['sleep 0.02; exit "$HOOK_TOOL_INPUT"'] })
     const calls = Array.from({ length: 200 }, (_, index) => runner.runPreToolUseAsync('bash', index % 2 ? '2' : '0'))
     const results = await Promise.all(calls)
     console.log(results.map((result) => result.hooks[0].status).join())`,
    { shellSetup: 'ulimit -n 256' },
  )
  expect(stdout.trim()).toBe(Array(100).fill('ok,denied').join())
})

test("pending calls block neither the event loop nor libuv's thread pool", async () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: ['echo >>started; while [ ! -e resume ]; do sleep 0.01; done'] })
  const pendingCalls = Array.from({ length: 8 }, () => runner.runPreToolUseAsync('bash', ''))
  await waitUntil(() => project.hasFile('started') && project.readFile('started').length === 8)
  await fs.promises.writeFile(project.resolvePath('resume'), '')
  for (const result of await Promise.all(pendingCalls)) expect(result.allow).toBe(true)
})

test('an abort kills the process tree, skips later hooks and rejects the call', async () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: ['sleep 30 & echo $! >pid; wait', 'touch later'] })
  const controller = new AbortController()
  const pendingCall = runner.runPreToolUseAsync('bash', '', { signal: controller.signal })
  await waitUntil(() => project.hasFile('pid') && project.readFile('pid'))
  controller.abort()
  await expect(pendingCall).rejects.toMatchObject({ name: 'AbortError' })
  await waitUntil(() => !isProcessAlive(project.readFile('pid')))

  const callAfterAbort = runner.runPreToolUseAsync('bash', '', { signal: controller.signal })
  await expect(callAfterAbort).rejects.toMatchObject({ name: 'AbortError' })
  expect(project.hasFile('later')).toBe(false)
})
