export interface ToolInput {
  command?: string
  file_path?: string
}

interface Rule {
  field: keyof ToolInput
  pattern: RegExp
  reason: string
}

const RULES: Rule[] = [
  { field: 'command', pattern: /reset\s+--hard/, reason: 'A hard reset is not allowed' },
  { field: 'file_path', pattern: /(^|\/)\.env$/, reason: 'Access to .env is not allowed' },
]

export function findViolatedRule(input: ToolInput): Rule | undefined {
  return RULES.find(({ field, pattern }) => pattern.test(input[field] ?? ''))
}
