// Times the calls of one contender. A separate process isolates it from the others' memory and child processes.
/** @import { Contender, ToolCall, WorkerOptions, WorkerRequest, WorkerResponse } from './types.js' */
import { createAdapter } from './contenders.mjs'

const PADDING_LINE = 'a line of "source" text\n'
/** The length of `PADDING_LINE` with JSON escapes. */
const PADDING_LINE_BYTES = 27

/** @type {WorkerOptions & { contender: Contender }} */
const { contender, hooks, ballastMb = 0 } = JSON.parse(process.argv[2])
const { runHooks, startSession } = await createAdapter(contender, hooks)

/** Exported to prevent garbage collection. */
export const ballast = Array.from({ length: ballastMb }, () => Buffer.alloc(2 ** 20, 1))

/**
 * Returns the call's duration in milliseconds. Throws if the result is not the expected one.
 * @param {ToolCall} call
 */
async function measureCall({ paddingBytes = 0, ...call }) {
  if (paddingBytes > 0) {
    call.input = { content: PADDING_LINE.repeat(paddingBytes / PADDING_LINE_BYTES), ...call.input }
  }
  const startTime = performance.now()
  const { denied, stdout } = await runHooks(call)
  const durationMs = performance.now() - startTime

  const { expectsDeny, expectedStdout = '' } = call
  if (denied !== expectsDeny || !stdout.includes(expectedStdout)) {
    throw new Error(
      `${contender.name} returned denied=${denied} and stdout "${stdout}"; ` +
        `expected denied=${expectsDeny} and stdout containing "${expectedStdout}"`,
    )
  }
  return durationMs
}

/** @param {ToolCall[]} calls */
async function measureCallSequence(calls) {
  const durationsMs = []
  for (const call of calls) durationsMs.push(await measureCall(call))
  return durationsMs
}

/** @param {WorkerRequest} request */
async function handleRequest({ startsSession, callSequences = [], monitorsEventLoop }) {
  let lastTickTime = performance.now()
  let maxEventLoopDelayMs = 0
  function recordTick() {
    const now = performance.now()
    maxEventLoopDelayMs = Math.max(maxEventLoopDelayMs, now - lastTickTime)
    lastTickTime = now
  }
  const timer = monitorsEventLoop ? setInterval(recordTick, 1) : undefined

  const startTime = performance.now()
  if (startsSession) await startSession?.()
  const durationsBySequence = await Promise.all(callSequences.map(measureCallSequence))
  const wallTimeMs = performance.now() - startTime
  recordTick()
  clearInterval(timer)

  /** @type {WorkerResponse} */
  const response = { durationsMs: durationsBySequence.flat(), wallTimeMs, maxEventLoopDelayMs }
  process.send?.(response)
}

process.on('message', handleRequest)
process.send?.('ready')
