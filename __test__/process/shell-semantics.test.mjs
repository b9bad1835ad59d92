// Path variables in shell text, and bash syntax where `sh` is dash.
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MODES, runGuardInMode } from '../support/modes.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'
import { callUntilWarm } from '../support/warm.mjs'

const IS_SH_DASH = IS_LINUX && fs.realpathSync('/bin/sh').endsWith('dash')
const BASH_GUARD = 'if [[ $HOOK_TOOL_INPUT == *forbidden* ]]; then exit 2; fi; cat <<< passed\n'

function createBashProject() {
  const project = createProject({ 'sub/guard': BASH_GUARD, 'shebang.sh': `#!/bin/sh\n${BASH_GUARD}` })
  fs.chmodSync(project.resolvePath('sub/guard'), 0o755)
  return project
}

describe.each(MODES)('%s', (mode) => {
  /** Calls a runner of `config`, or else of the project's files, for the tool `Bash`. */
  function callRunner(project, config, input) {
    const isWarm = mode.endsWith('warm') && IS_LINUX
    const runner = config ? project.createRunner(config, { warm: isWarm }) : project.loadRunner({ warm: isWarm })
    const runCall = () => runner[mode.startsWith('async') ? 'runPreToolUseAsync' : 'runPreToolUse']('Bash', input)
    return isWarm ? callUntilWarm(runCall) : runCall()
  }

  test.each([
    'cat | sh $CLAUDE_PROJECT_DIR/guard.sh',
    'cd $CLAUDE_PROJECT_DIR && sh guard.sh',
    'if [ -f ${CLAUDE_PROJECT_DIR}/guard.sh ]; then sh guard.sh; fi',
    'echo "$(cat $CLAUDE_PROJECT_DIR/guard.sh)" | sh',
  ])('a directory with a space is one word in %s', async (command) => {
    const project = createProject({ 'guard.sh': 'echo reached >&2; exit 2' }, 'My Project')
    const config = { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } }
    expect(await callRunner(project, config, {})).toMatchObject({ decision: 'deny', reason: 'reached' })
  })

  test('`[^x]` in a pattern negates, as in bash', async () => {
    const command = 'cat > /dev/null; case "$HOOK_TOOL_NAME" in [^x]ash) exit 2;; esac'
    expect((await callRunner(createProject(), { preToolUse: [command] }, {})).decision).toBe('deny')
  })

  test('an unset path variable is one empty word', async () => {
    const command = 'test -d $CLAUDE_PLUGIN_ROOT || exit 2'
    const config = { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } }
    expect((await callRunner(createProject(), config, {})).decision).toBe('deny')
  })

  test.each(['test -f $FILE_PATH', 'true && [ -f $FILE_PATH ]'])('%s denies a call without a path', async (command) => {
    const project = createProject({ 'a b': '' })
    project.writeFile('.auracode/hooks.yaml', { hooks: { PreToolUse: [{ command, short_circuit: true }] } })
    expect((await callRunner(project, undefined, {})).decision).toBe('deny')
    expect((await callRunner(project, undefined, { file_path: 'a b' })).decision).toBe('none')
  })

  test.each([
    BASH_GUARD,
    `sh -c '${BASH_GUARD}'`,
    'sh sub/guard',
    'sub/guard',
    './shebang.sh',
    '. sub/guard',
    'cd sub && sh guard',
    'true | sub/guard',
    'true | /bin/sh sub/guard',
    'cd sub && ../shebang.sh',
    'true && env A=1 sh -e sub/guard',
  ])("bash syntax gives bash's result in %s", async (command) => {
    const project = createBashProject()
    expect((await runGuardInMode(mode, command, { project, input: 'forbidden' })).decision).toBe('deny')
    expect(await runGuardInMode(mode, command, { project })).toMatchObject({ decision: 'none', messages: ['passed'] })
  })

  test.runIf(IS_SH_DASH)("dash's syntax error in a script that bash cannot take over is not a deny", async () => {
    const result = await runGuardInMode(mode, 'true | env /bin/sh sub/guard', { project: createBashProject() })
    expect(result).toMatchObject({ decision: 'ask', reason: expect.stringContaining('under dash') })
  })
})

test.runIf(IS_SH_DASH)('without bash, bash syntax is a failure and POSIX syntax still runs', () => {
  const project = createProject()
  const runner = project.createRunner({ preToolUse: ['cat <<< x', 'echo posix'] }, { env: { PATH: project.cwd } })
  expect(runner.runPreToolUse('a', '')).toMatchObject({
    decision: 'none',
    messages: expect.arrayContaining(['posix']),
    hooks: [{ status: 'failed', cause: expect.stringContaining('bash is not on the PATH') }, { status: 'ok' }],
  })
})

test('a script that gains bash syntax between calls runs under bash', () => {
  const project = createProject({ 'guard.sh': 'exit 0' })
  const runner = project.createRunner({ preToolUse: ['sh guard.sh'] })
  expect(runner.runPreToolUse('a', 'forbidden').decision).toBe('none')
  project.writeFile('guard.sh', BASH_GUARD.replace('cat <<< passed', ''))
  expect(runner.runPreToolUse('a', 'forbidden').decision).toBe('deny')
})
