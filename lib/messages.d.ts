// The JSON messages that the addon returns. src/binding/messages.rs defines them.

import type { Diagnostic, EventName, HookResult, HostHandlers } from '..'

export type Step = DoneStep | FunctionStep
export type FunctionStep = CallbackStep | HostHandlerStep

/** Has `input` and `output` only if a hook rewrote them. */
export type DoneStep = HookResult<string | undefined>

interface Invocation {
  hookIndex: number
  event: EventName
  timeoutMs: number
  isBackground?: true
}

export interface CallbackStep extends Invocation, CallbackPayload {
  type: 'callback'
  callbackId: number
}

/** The parts of a callback's argument that differ from what the caller passed. */
export interface CallbackPayload {
  input?: string
  output?: string
  fields?: Record<string, unknown>
  isRecheck?: true
}

export interface HostHandlerStep extends Invocation {
  type: 'hostHandler'
  handlerType: keyof HostHandlers
  request: object
}

export type RegisterResult =
  { type: 'registered'; registrationId: number } | { type: 'rejected'; diagnostics: Diagnostic[] }

export type EventLookup = ({ type: 'found' } & EventDescription) | { type: 'unknown'; message: string }

export interface EventDescription {
  index: number
  name: EventName
  isPostTool: boolean
  /** `null` for an event without a tool. */
  toolPayloadKeys: ToolPayloadKeys | null
}

/** The payload keys that hold each part of a tool call, in order of precedence. */
export interface ToolPayloadKeys {
  toolName: string[]
  input: string[]
  output: string[]
  isError: string[]
  /** Set if the event means that the tool failed. This key holds the output if no `output` key does. */
  failureMessage: string | null
}
