// A hook must behave identically in a warm process and after a cold start.
import { describe, expect, test } from 'vitest'
import { CORPUS } from '../fixtures/corpus.mjs'
import { READ_AHEAD_CORPUS } from '../fixtures/read-ahead-corpus.mjs'
import { expectWarmEqualsCold } from '../support/corpus.mjs'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'
import { callAroundPoolRefill, callUntilWarm } from '../support/warm.mjs'

// Shells start warm only on Linux.
const LANGUAGES = IS_LINUX ? ['node', 'python', 'shell'] : ['node', 'python']

describe.each(LANGUAGES)('%s', (language) => {
  for (const corpusCase of [...CORPUS[language], ...(READ_AHEAD_CORPUS[language] ?? [])]) {
    const [command, source] = corpusCase
    test(`${command}: ${JSON.stringify(source)}`, () => expectWarmEqualsCold(language, corpusCase))
  }
})

function createGuardCall(command, files) {
  const runner = createProject(files).createRunner({ preToolUse: [command] })
  return () => runner.runPreToolUse('bash', '{}')
}

test.runIf(IS_LINUX)('a script that sources a file starts warm, unless that file defines an alias', async () => {
  const source = '. ./lib.sh\nrefuse\n'
  const runWithFunction = createGuardCall('dash h.sh', { 'h.sh': source, 'lib.sh': 'refuse() { exit 2; }' })
  expect((await callUntilWarm(runWithFunction)).decision).toBe('deny')
  const runWithAlias = createGuardCall('dash h.sh', { 'h.sh': source, 'lib.sh': "alias refuse='exit 2'" })
  expect((await callAroundPoolRefill(runWithAlias, 'cold')).decision).toBe('deny')
})

test('a module that a warm Python hook imports finds the file of a preloaded module', async () => {
  const runGuard = createGuardCall('python3 h.py', {
    'h.py': 'import rules',
    'rules.py': 'import importlib.util, sys\nsys.exit(2 if importlib.util.find_spec("shlex").origin else 0)',
  })
  expect((await callUntilWarm(runGuard)).decision).toBe('deny')
})
