// `check` names the hooks that will start cold, with the reason.
import { expect, test } from 'vitest'
import { IS_LINUX } from '../support/platform.mjs'
import { createProject } from '../support/project.mjs'

const FILES = {
  'g.js': "require('fs').writeFileSync('ran', '')",
  'g.py': '',
  'stack.py': 'import sys\nsys._getframe()',
  'wrapper.sh': 'exec node g.js',
  'alias.sh': 'alias a=b',
  'bin/python3': '#!/bin/sh\n',
  'shims/node': '#!/bin/sh\nfor arg; do :; done\nexec nodenv exec node "$@"',
  'bin/uv': '#!/bin/sh\ntouch ran',
  'pyproject.toml': '[tool.uv.workspace]',
}

test.runIf(IS_LINUX).each([
  ['node g.js', undefined],
  ['cd . && python3 g.py || exit 2', undefined],
  ['echo a', undefined],
  ['awk 1', '`awk` is not Node, Python, dash or bash'],
  ['node -r ./g.js g.js', '`-r` may run code before the call'],
  ['PYTHONINSPECT=1 python3 g.py', '`PYTHONINSPECT` may run code before the call'],
  ['python3 -m json.tool', '`python3` has an option that the runner does not know'],
  ['python3 stack.py', 'the script has `_getframe`'],
  ['bin/python3 g.py', '`bin/python3` is a wrapper'],
  ['shims/node ./g.js a/b', undefined],
  ['shims/node g.js a/b', '`shims/node` is a wrapper'],
  ['ASDF_CONFIG_FILE=a shims/node g.js', '`shims/node` is a wrapper'],
  ['node "$HOOK_TOOL_NAME"', 'its script or options depend on the call'],
  ['cat | node g.js', 'a shell starts `node`'],
  ['bash wrapper.sh', 'a shell starts `node`'],
  ['dash alias.sh', 'its shell uses `local`, `alias`'],
  ['bin/uv run --env-file a g.py', 'with `--env-file`, uv reads files'],
  ['bin/uv run g.py', 'with `uv.workspace`, uv reads files'],
])('%s: %s', async (command, expectedReason) => {
  const project = createProject({ ...FILES, '.hooks.json': { hooks: { guard: { event: 'pre_tool_use', command } } } })
  const { stdout, code } = await project.runCli(['check'])
  const reason = stdout.match(/^note: guard starts cold: (.*)/m)?.[1]
  expect(reason?.slice(0, expectedReason?.length)).toBe(expectedReason)
  expect([code, project.hasFile('ran')]).toEqual([0, false])
})
