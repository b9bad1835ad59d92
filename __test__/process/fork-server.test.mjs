// On Linux, the runs of a Python hook are forks of one server.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { isProcessAlive, listChildProcesses } from '../support/processes.mjs'
import { createProject } from '../support/project.mjs'
import { waitUntil } from '../support/wait.mjs'
import { callUntilWarm, expectStartMode, waitForPoolRefill } from '../support/warm.mjs'

const CONTROL_FD = 7

function findServerPid() {
  const pythons = listChildProcesses().filter(({ commandLine }) => commandLine.includes('python'))
  return pythons.find(({ pid }) => fs.existsSync(`/proc/${pid}/fd/${CONTROL_FD}`))?.pid
}

async function startWarmHook(source, hookOptions) {
  const project = createProject({ 'h.py': source })
  const runner = project.createRunner({ preToolUse: [{ command: 'python3 h.py', ...hookOptions }] })
  await callUntilWarm(() => runner.runPreToolUse('bash', '{}'))
  await waitForPoolRefill()
  return { project, runner }
}

describe.runIf(IS_LINUX)('the fork server', () => {
  test('gives every call of a burst, and every concurrent call, a fresh warm process', async () => {
    const { runner } = await startWarmHook(
      'import json, os, random, tempfile\nprint(hasattr(json, "is_used"), os.getpid(), random.random(), tempfile.mktemp())\njson.is_used = True',
    )
    const results = Array.from({ length: 20 }, () => runner.runPreToolUse('bash', '{}'))
    results.push(...(await Promise.all(results.map(() => runner.runPreToolUseAsync('bash', '{}')))))
    for (const result of results) expectStartMode(result, 'warm')
    const rows = results.map(({ messages }) => messages[0].split(' '))
    const distinctCounts = [0, 1, 2, 3].map((column) => new Set(rows.map((row) => row[column])).size)
    expect([rows[0][0], ...distinctCounts]).toEqual(['False', 1, 40, 40, 40])
  })

  test('can be killed during a run without losing its deny', async () => {
    const { project, runner } = await startWarmHook(
      'import os, sys, time\nif os.environ["HOOK_TOOL_NAME"] == "slow":\n    open("started", "w").close()\n    while not os.path.exists("resume"): time.sleep(0.01)\n    os._exit(2)',
    )
    const serverPid = findServerPid()
    const pendingResult = runner.runPreToolUseAsync('slow', '{}')
    await waitUntil(() => project.hasFile('started'))
    process.kill(serverPid, 'SIGKILL')
    await waitUntil(() => !isProcessAlive(serverPid))
    project.writeFile('resume', '')
    expect(await pendingResult).toMatchObject({ decision: 'deny', hooks: [{ startMode: 'warm', exitCode: 2 }] })
    expect(await waitUntil(findServerPid)).not.toBe(serverPid)
  })

  test('is replaced if it stops responding', async () => {
    const { runner } = await startWarmHook('raise SystemExit(2)')
    const serverPid = findServerPid()
    process.kill(serverPid, 'SIGSTOP')
    for (let index = 0; index < 6; index++) expect(runner.runPreToolUse('bash', '{}').decision).toBe('deny')
    await waitUntil(() => !isProcessAlive(serverPid))
  })

  test("survives a fork's timeout, which ends the fork's descendants", async () => {
    const { project, runner } = await startWarmHook(
      'import os\nif os.environ["HOOK_TOOL_NAME"] == "slow": os.system("echo $$ > pid; exec sleep 60")',
      { timeoutMs: 1500 },
    )
    const serverPid = findServerPid()
    expect(runner.runPreToolUse('slow', '{}').hooks[0]).toMatchObject({
      cause: 'timed out after 1500 ms',
      startMode: 'warm',
    })
    await waitUntil(() => !isProcessAlive(project.readFile('pid')))
    expect(findServerPid()).toBe(serverPid)
  })

  test('is not used if Python prints at startup, since every run must show that text', async () => {
    const project = createProject({ 'h.py': 'print("hook")' })
    execFileSync('python3', ['-m', 'venv', '--without-pip', project.resolvePath('venv')])
    const [packageDirectory] = fs.globSync('venv/lib/*/site-packages', { cwd: project.cwd })
    project.writeFile(`${packageDirectory}/a.pth`, 'import os; os.write(1, b"startup ")')
    const runner = project.createRunner({ preToolUse: ['venv/bin/python h.py'] })
    const { messages } = runner.runPreToolUse('bash', '{}')
    expect(messages[0]).toMatch(/^(startup )+hook$/)
    for (let round = 0; round < 2; round++) {
      expect((await callUntilWarm(() => runner.runPreToolUse('bash', '{}'))).messages).toEqual(messages)
    }
  })
})
