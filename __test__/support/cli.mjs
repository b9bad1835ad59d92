import { createProject } from './project.mjs'

/** User and project hooks that cover the states active, overridden and disabled. */
export const SAMPLE_CONFIG_FILES = {
  '~/.atomcode/hooks.json': {
    hooks: {
      审计日志: { event: 'pre_tool_use', command: 'echo 记录', priority: 5 },
      guard: { event: 'pre_tool_use', command: 'true' },
    },
  },
  '.hooks.json': {
    preToolUse: [
      { name: 'guard', matcher: 'bash', command: 'grep -q rm && echo "No deleting" >&2 && exit 2; exit 0' },
      { name: 'writes', matcher: 'write_*', command: 'true' },
      { name: 'off', command: 'true', enabled: false },
      { name: 'last', command: 'true' },
    ],
    postToolUse: [{ name: 'mask', command: `echo "$HOOK_TOOL_OUTPUT" | sed 's/sk-.*/[REDACTED]/'` }],
  },
}

export async function createTrustedProject(files = SAMPLE_CONFIG_FILES) {
  const project = createProject(files)
  await project.runCli(['trust', '--yes'])
  return project
}

/** Returns stdout, stderr and the exit code as one string, with placeholders for paths, times and ids. */
export async function captureCliOutput(project, args, options) {
  const { stdout, stderr, code } = await project.runCli(args, options)
  return `${stdout}${stderr}[exit ${code}]`
    .replaceAll(project.cwd, '<project>')
    .replaceAll(project.home, '<home>')
    .replace(/^\w+ +managed .*hook-runner.(policy\.\w+)$/gm, '<system policy> $1')
    .replace(/[\d.]+ m?s\b */g, '<time> ')
    .replace(/\d\d-\d\d \d\d:\d\d:\d\d/g, '<date>')
    .replace(/[\da-f]{8}-[\da-f-]{27}/g, '<id>')
    .replace(/(TOOK|TOTAL|MEAN) +/g, '$1 ')
}
