// Types shared by the benchmark's main process and its workers.

/** A built checkout of hook-runner. */
export interface Build {
  name: 'current' | 'baseline'
  directory: string
  cliPath: string
  HookRunner: typeof import('../index.js').HookRunner
}

/** A hook runner under measurement: a build of hook-runner in one call mode, or a peer implementation. */
export interface Contender {
  name: string
  implementation: 'sync' | 'async' | 'spawnSync' | 'spawn' | 'gemini'
  /** Set for the `sync` and `async` implementations. */
  buildDirectory?: string
}

export interface CommandHook {
  command: string
  /** The hook reads `HOOK_TOOL_NAME` or `HOOK_TOOL_INPUT` instead of stdin. */
  usesVariables?: boolean
  matcher?: string
  /** Default: `PreToolUse`. */
  event?: string
}

/** A program without which a scenario or a replay hook is skipped. */
export type OptionalProgram = 'uv' | 'bun' | 'pyenv'

export interface ToolCall {
  toolName: string
  input: object
  /** Set for `PostToolUse`. */
  output?: string
  /** Default: `PreToolUse`. */
  event?: string
  /** The worker adds this many bytes of JSON to `input`, so that they do not cross the IPC channel. */
  paddingBytes?: number
  expectsDeny: boolean
  /** A substring of the hooks' stdout. */
  expectedStdout?: string
}

export interface WorkerOptions {
  hooks: CommandHook[]
  /** Memory that the worker allocates, to simulate a large host process. */
  ballastMb?: number
  /** Merged into the worker's environment. */
  env?: Record<string, string>
}

export interface WorkerRequest {
  /** Fires `SessionStart` before any call. */
  startsSession?: boolean
  /** The sequences run concurrently, and the calls of each one consecutively. Synchronous calls never overlap. */
  callSequences?: ToolCall[][]
  monitorsEventLoop?: boolean
}

export interface WorkerResponse {
  /** One duration per call. */
  durationsMs: number[]
  /** The duration of the whole request. */
  wallTimeMs: number
  /** Meaningful only if the request has `monitorsEventLoop`. */
  maxEventLoopDelayMs: number
}

export interface Scenario extends WorkerOptions {
  name: string
  requiredProgram?: OptionalProgram
  /** A tool command that the hooks deny, or `null` if they deny none. Default: `git reset --hard`. */
  deniedCommand?: string | null
  expectedStdout?: string
  paddingBytes?: number
}

/** Durations by contender or action name. */
export type Samples = Map<string, number[]>
