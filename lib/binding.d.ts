// The exports of src/binding. A string of structured data is JSON.

export class Core {
  constructor(
    kind: 'inline' | 'file' | 'discover',
    source: string,
    options: string,
    variables: string,
    bootScripts: string,
  )
  activate(): void
  realEnvironmentMayHaveChanged(): boolean
  setEnvironment(variables: string): void
  /** 0: no hook applies and the call is over. 1: send the payload. 2: send the environment too. */
  need(event: number, isError: boolean, tool?: string, sessionId?: string, turnNumber?: number, callId?: string): number
  start(
    id: number,
    event: number,
    flags: number,
    tool: string,
    input: string,
    output: string,
    facts: string,
    cwd: string,
  ): void
  hookNames(id: number): string[]
  advance(id: number): string | null
  advanceBlocking(id: number): string
  advanceAsync(id: number): Promise<string>
  resume(id: number, position: number, how: Ending, text: string): void
  cancel(id: number): boolean
  release(id: number): void
  register(config: string): string
  unregister(number: number): void
  reload(): void
  list(): string
  log(): string
  diagnostics(): string
  stats(sessionId?: string): string
  hooksCommand(argument: string): string
  flush(endStandbys: boolean): Promise<unknown>
}

export type Ending = 'returned' | 'garbled' | 'threw' | 'timed out' | 'promised'

export function shutDown(): void
export function describeEvent(spelling: string): string
export function mergeOutput(messages: string[], output: string, isError: boolean): string
export function commandLine(args: string[], variables: string, bootScripts: string): string
