/** Runs user-defined hooks around an agent's tool calls. See docs/embedding.md. */
export class HookRunner {
  /** Throws an error with `code: 'HOOK_CONFIG'` if the config is invalid. */
  constructor(config?: HookConfig, options?: Options)
  /** Reads one TOML, JSON or YAML file, trusts it, and reloads it when it changes. */
  static fromFile(path: string | { protocol: string; href: string }, options?: Options): HookRunner
  /** Reads the user's and the project's config files. Config errors are reported by `diagnostics()`, not thrown. */
  static load(options?: LoadOptions): HookRunner
  /** Builds the text for the model. Call it as `mergeOutput(result.messages, result.output)`. */
  static mergeOutput(messages: readonly string[], toolOutput: Value, isError?: boolean): string

  runPreToolUse<Input extends Value>(name: string, input: Input, context?: Context): HookResult<Widen<Input>>
  runPreToolUseAsync<Input extends Value>(
    name: string,
    input: Input,
    context?: AsyncContext,
  ): Promise<HookResult<Widen<Input>>>

  runPostToolUse<Input extends Value>(
    name: string,
    input: Input,
    output: Value,
    isError?: boolean,
    context?: Context,
  ): AfterToolResult<Widen<Input>>
  runPostToolUseAsync<Input extends Value>(
    name: string,
    input: Input,
    output: Value,
    isError?: boolean,
    context?: AsyncContext,
  ): Promise<AfterToolResult<Widen<Input>>>

  /** Fires any event. `event` may be any alias in docs/events.md, but only canonical names have a typed `payload`. */
  run<Name extends AnyEventName>(event: Name, payload?: PayloadOf<Name>, context?: Context): ResultOf<Name>
  runAsync<Name extends AnyEventName>(
    event: Name,
    payload?: PayloadOf<Name>,
    context?: AsyncContext,
  ): Promise<ResultOf<Name>>

  /** Adds a hook, and returns a function that removes it. */
  register<Name extends AnyEventName>(hook: { event: Name } & HookEntry<Name>): () => void

  /**
   * Returns a function that runs the `PreToolUse` hooks, `execute` and the `PostToolUse` hooks.
   * On a blocking decision, it throws an error with `code: 'HOOK_DENIED'`.
   */
  wrapTool<Input, Rest extends unknown[], Output>(
    name: string,
    execute: (input: Input, ...rest: Rest) => Output,
    options?: WrapOptions<Input>,
  ): (input: Input, ...rest: Rest) => Output extends AsyncGenerator ? Output : Promise<Awaited<Output>>

  /** Returns all loaded hooks, by event, in execution order. The built-ins come last. */
  list(): ListedHook[]
  /** Returns the last 1,000 hook runs, oldest first. */
  log(): LoggedRun[]
  diagnostics(): Diagnostic[]
  /** Returns a session's statistics. `sessionId` defaults to the most recently active session. */
  stats(sessionId?: string): Stats
  /** Rereads the config files immediately, and returns their diagnostics. */
  reload(): Diagnostic[]
  /** Returns the output of a host's `/hooks` command. `argument` is empty, `'log'` or `'reload'`. */
  hooksCommand(argument?: string): string
  /** Waits for background hooks, and sends batched events. */
  flush(): Promise<void>
  /**
   * Calls `flush()`, then terminates the idle warm processes that no other runner uses. The runner remains usable.
   * With `timeoutMs`, it terminates the background hooks that are still running, and resolves within that time.
   */
  close(options?: { timeoutMs?: number }): Promise<void>
}

/** A tool's input or output: any string, or any object that `JSON.stringify` accepts. */
export type Value = string | object
type Widen<Input> = Input extends string ? string : Input

export interface Options {
  /** The hooks' working directory. Default: `process.cwd()` at each call; for `load`, at load time. */
  cwd?: string
  /** Merged into the current `process.env` on each call. `undefined` removes a variable. */
  env?: Record<string, string | undefined>
  home?: string
  /** The directory for the trust list, the logs and the spool. */
  stateDir?: string
  sessionId?: string
  /** The failure policy of hooks that do not set their own `onFailure`. Default: `'warn'`. */
  onFailure?: 'warn' | 'deny'
  /** Starts interpreters in advance, as warm processes. Default: true. */
  warm?: boolean
  builtins?: Builtins
  /** Maps the host's tools to Claude Code's: `{ exec: { as: 'Bash', fields: { cmd: 'command' } } }`. */
  tools?: Record<string, { as?: string; fields?: Record<string, string> }>
  handlers?: HostHandlers
}

export interface LoadOptions extends Options {
  /** Trusts all hooks in the project directory. */
  trustProject?: boolean
  /** Also reads Claude Code's settings files. */
  claude?: boolean
  /** Directories of Claude Code plugins. */
  plugins?: string[]
  /** Files of managed hooks, which no other config can override. A missing or invalid file denies every tool call. */
  policyFiles?: string[]
}

export interface Builtins {
  'tool-audit-log'?: boolean
  'turn-stats'?: boolean
  'session-summary'?: boolean
  'error-report'?: boolean
  'response-validation'?: boolean
  /** The only built-in that is disabled by default. */
  'auto-commit'?: boolean | { everyTurns?: number }
}

/** Host functions that run the Claude Code handlers that need a model or an MCP client. */
export interface HostHandlers {
  prompt?: HostHandler<{ prompt: string; model?: string }, { ok: boolean; reason?: string }>
  agent?: HostHandler<{ prompt: string; model?: string }, { ok: boolean; reason?: string }>
  mcp_tool?: HostHandler<{ server: string; tool: string; input?: Record<string, unknown> }, object>
}
type HostHandler<Fields, Result> = (
  request: Fields & { type: string; payload: Record<string, unknown> },
  options: { signal?: AbortSignal },
) => Result | string | void | PromiseLike<Result | string | void>

type HookList<Name extends AnyEventName> = ReadonlyArray<string | Handler<Name> | HookEntry<Name>>
type HooksByEvent = { [Name in EventName as Name | Uncapitalize<Name>]?: HookList<Name> }

/** Hook lists by event, at the top level or under `hooks`; or an object in any JSON dialect. */
export type HookConfig = (HooksByEvent & { hooks?: HooksByEvent }) | { [key: string]: unknown }

/** Set exactly one of `command`, `url` and `handler`. The other fields are optional. */
export interface HookEntry<Name extends AnyEventName = AnyEventName> {
  command?: string
  url?: string
  handler?: Handler<Name>
  name?: string
  description?: string
  /** Tool names: exact, glob, or several joined by `|`. */
  matcher?: string
  /** Hooks with a higher priority run first. */
  priority?: number
  timeoutMs?: number
  onFailure?: 'warn' | 'deny'
  /** Runs in the background; its decision and rewrites are ignored. */
  async?: boolean
  /** Parses stdout as AtomCode's JSON output. */
  json?: boolean
  /** After a tool, the hook's stdout is the new output. If the hook fails, the output is withheld. */
  replacesOutput?: boolean
  /** The hook reads its payload from stdin or the `_FILE` variables. */
  readsStdin?: boolean
  /** Runs `command` with these arguments and no shell. */
  args?: string[]
  env?: Record<string, string>
  enabled?: boolean
  method?: 'POST' | 'PUT' | 'PATCH' | 'GET' | 'DELETE'
  headers?: Record<string, string>
  retries?: number
}

/** Returning `false` denies. `true` makes no decision. */
export type Handler<Name extends AnyEventName = AnyEventName> = (
  call: HandlerCall<Name>,
) => HandlerAnswer | boolean | void | PromiseLike<HandlerAnswer | boolean | void>

export type HandlerCall<Name extends AnyEventName> = AsyncContext & { event: EventName } & (Name extends EventName
    ? Payloads[Name] extends ToolPayload
      ? Omit<Payloads[Name], keyof HandlerToolFields> & HandlerToolFields
      : Payloads[Name]
    : Partial<HandlerToolFields> & Record<string, any>)

/** `input` and `output` are copies of what the host passed, and include earlier hooks' rewrites. */
interface HandlerToolFields {
  toolName: string
  input: any
  output: any
  isError: boolean
  /** Set if the handler runs a second time, because a later hook rewrote the input. */
  recheck?: true
}

export interface HandlerAnswer {
  decision?: Decision
  /** `false` denies. `true` makes no decision. */
  allow?: boolean
  reason?: string
  message?: string | string[]
  context?: string | string[]
  input?: Value
  output?: Value
  /** Requests that the agent stop. A string is the reason. */
  stop?: string | boolean
}

export interface Context {
  sessionId?: string
  cwd?: string
  turnNumber?: number
  toolUseId?: string
  durationMs?: number
  transcriptPath?: string
  permissionMode?: string
}

export interface AsyncContext extends Context {
  /** An abort terminates the hook's process tree and rejects with an `AbortError`. */
  signal?: AbortSignal
}

export interface WrapOptions<Input = unknown> {
  /** Called when the decision is `'ask'`. The tool runs only if it returns `true`. */
  onAsk?: (request: { toolName: string; input: Input; reason: string }) => boolean | PromiseLike<boolean>
  /** Receives each result, with its notices, messages and context. */
  onResult?: (result: HookResult, event: 'PreToolUse' | 'PostToolUse') => unknown
  context?: Context
}

/** In order of precedence. With `'none'`, the host's own permission rules apply. */
export type Decision = 'deny' | 'defer' | 'ask' | 'allow' | 'none'

export interface HookResult<Input = unknown, Specific = Record<string, unknown>> {
  /** Whether the action may proceed. */
  allow: boolean
  allowed: boolean
  denied: boolean
  decision: Decision
  /** Set whenever `allow` is false. */
  reason?: string
  /** The hooks' messages, in execution order. */
  messages: string[]
  /** Additional text for the model. */
  context: string[]
  /** Text to show to the user. */
  notices: string[]
  /** The input to run the tool with: the original value, or its rewrite in the same type. */
  input: Input
  /** After a tool: the text to send to the model. */
  output?: string
  /** Set if a hook requests that the agent stop. */
  stop?: { reason: string }
  hooks: HookRecord<Specific>[]
}

export interface AfterToolResult<Input = unknown> extends HookResult<Input> {
  output: string
}

export interface HookRecord<Specific = Record<string, unknown>> {
  name: string
  event: EventName
  status: 'ok' | 'denied' | 'modified' | 'failed' | 'unchecked' | 'queued'
  exitCode: number | null
  durationMs: number
  /** For a command hook that started: `'warm'` if it ran in a warm process. */
  startMode?: 'warm' | 'cold'
  /** Set for a guard's second run, on an input that a later hook rewrote. */
  recheck?: true
  cause?: string
  /** The fields of a Claude Code hook's output that have no equivalent in `HookResult`. */
  hookSpecificOutput?: Specific & { terminalSequence?: string }
}

export interface LoggedRun extends Omit<HookRecord, 'hookSpecificOutput'> {
  time: string
  sessionId: string
  toolName?: string
}

/** Published on the diagnostics channels `hook-runner:start` and, as the same object, `hook-runner:end`. */
export interface RunMessage {
  event: EventName
  toolName?: string
  sessionId?: string
  toolUseId?: string
  /** The names of the hooks that match. */
  hooks: string[]
  /** Set on `hook-runner:end`, unless the call was aborted. */
  decision?: Decision
  records?: HookRecord[]
}

export interface ListedHook {
  name: string
  event: EventName
  type: 'command' | 'webhook' | 'batch' | 'callback' | keyof HostHandlers | 'builtin' | 'unchecked' | 'none'
  state: 'active' | 'disabled' | 'overridden' | 'untrusted' | 'duplicate'
  scope: 'host' | 'managed' | 'user' | 'project' | 'plugin' | 'builtin'
  priority: number
  dialect?: 'skill' | 'atomcode-toml' | 'atomcode-json' | 'auracode' | 'claude' | 'callback'
  /** The command with its secrets masked, or the webhook's origin. */
  runs?: string
  matcher?: string
  pathMatcher?: string
  if?: string
  async?: boolean
  timeoutMs?: number
  file?: string
  line?: number
}

export interface Diagnostic {
  file: string
  line: number
  column: number
  severity: 'error' | 'warning'
  message: string
  /** The message with its location and source line, formatted for a terminal. */
  text: string
}

export interface Stats {
  session: {
    sessionId: string
    startedAt: string
    durationMs: number
    turns: number
    toolCalls: number
    refused: number
    errors: number
    editedFiles: string[]
  }
  /** The session's last 100 turns. */
  turns: { turnNumber: number; durationMs: number; toolCalls: number; editedFiles: string[] }[]
  /** The built-ins' last 1,000 records, across all sessions. */
  records: { builtin: keyof Builtins; time: string; sessionId: string; [detail: string]: unknown }[]
}

export type EventName = keyof Payloads
type AnyEventName = EventName | (string & {})
type PayloadOf<Name> = (Name extends EventName ? Payloads[Name] : PayloadFields) & Context
type SpecificOutputOf<Name> = Name extends keyof SpecificOutputs ? SpecificOutputs[Name] : Record<string, unknown>
type ResultOf<Name> = Name extends 'PostToolUse' | 'PostToolUseFailure'
  ? AfterToolResult
  : HookResult<unknown, SpecificOutputOf<Name>>

/** Claude Code hooks receive each key in snake_case. */
type PayloadFields = Record<string, unknown>

interface ToolPayload {
  toolName: string
  input?: Value
}

interface SessionPayload {
  modelName?: string
  providerName?: string
}

interface StopPayload {
  /** The model's last message. */
  response?: string
  lastAssistantMessage?: string
  stopHookActive?: boolean
}

interface SubagentPayload {
  agentId?: string
  agentType?: string
}

export interface Payloads {
  ToolCallStart: ToolPayload
  PreToolUse: ToolPayload
  PostToolUse: ToolPayload & { output?: Value; isError?: boolean }
  PostToolUseFailure: ToolPayload & { error?: string | Error; isInterrupt?: boolean }
  PostToolBatch: { toolCalls?: object[] }
  PermissionRequest: ToolPayload & { permissionSuggestions?: object[] }
  PermissionDenied: ToolPayload & { reason?: string }
  UserPromptSubmit: { prompt: string; source?: string; sessionTitle?: string; attachedFiles?: string[] }
  UserPromptExpansion: { commandName: string; prompt?: string } & PayloadFields
  SystemPrompt: PayloadFields
  SessionStart: SessionPayload & {
    source?: 'startup' | 'resume' | 'clear' | 'compact' | 'fork'
    model?: string
    /** Passed to Claude Code hooks as `CLAUDE_ENV_FILE`. */
    envFile?: string
  }
  SessionEnd: SessionPayload & { reason?: 'clear' | 'resume' | 'logout' | 'prompt_input_exit' | 'other' }
  Setup: { trigger?: 'init' | 'maintenance' }
  TurnStart: { phase?: string }
  TurnComplete: {
    resultType?: string
    turnResult?: string
    tokensUsed?: number
    toolCalls?: number
    truncated?: boolean
    editedFiles?: string[]
  }
  ModelResponse: { response: string; phase?: string }
  Error: { error: string | Error; errorType?: string; phase?: string }
  Stop: StopPayload
  StopFailure: { error: string; errorDetails?: string; lastAssistantMessage?: string }
  Interrupt: PayloadFields
  SubagentStart: SubagentPayload
  SubagentStop: SubagentPayload & StopPayload & { agentTranscriptPath?: string }
  PreCompact: { trigger?: 'manual' | 'auto'; customInstructions?: string | null }
  PostCompact: { trigger?: 'manual' | 'auto'; compactSummary?: string }
  ContextWarning: PayloadFields
  Notification: { message: string; title?: string; notificationType?: string }
  PreModelSwitch: PayloadFields
  PostModelSwitch: PayloadFields
  PreSkillShellCommand: ToolPayload & PayloadFields
  TeammateIdle: PayloadFields
  TaskCreated: PayloadFields
  TaskCompleted: PayloadFields
  Elicitation: { mcpServerName: string } & PayloadFields
  ElicitationResult: { mcpServerName: string } & PayloadFields
  ConfigChange: { source: string; filePath?: string }
  InstructionsLoaded: { filePath: string; loadReason?: string } & PayloadFields
  CwdChanged: { oldCwd: string; newCwd: string }
  FileChanged: { filePath: string; event?: string }
  DirectoryAdded: { directory: string; source?: string }
  WorktreeCreate: { name: string }
  WorktreeRemove: { worktreePath: string }
  MessageDisplay: PayloadFields
}

interface SpecificOutputs {
  PermissionRequest: { decision?: { behavior: 'allow' | 'deny'; updatedPermissions?: object[]; interrupt?: boolean } }
  PermissionDenied: { retry?: boolean }
  UserPromptSubmit: { sessionTitle?: string; suppressOriginalPrompt?: boolean }
  SessionStart: { initialUserMessage?: string; sessionTitle?: string; watchPaths?: string[]; reloadSkills?: boolean }
  Elicitation: { action?: 'accept' | 'decline' | 'cancel'; content?: object }
  WorktreeCreate: { worktreePath?: string }
  MessageDisplay: { displayContent?: string }
}

export {}
