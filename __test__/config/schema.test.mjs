import fs from 'node:fs'
import path from 'node:path'
import Ajv from 'ajv'
import { expect, test } from 'vitest'
import { buildNamedConfig } from '../support/configs.mjs'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'

const schema = JSON.parse(fs.readFileSync(path.join(REPOSITORY_DIRECTORY, 'schema.json')))
const validateConfig = new Ajv({ strict: false }).compile(schema)

test.each([
  { hooks: { preToolUse: ['a', { command: 'a', timeoutMs: 5 }] } },
  buildNamedConfig({ a: 'b' }),
  { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'a', timeout: 5 }] }] }, permissions: {} },
  { hooks: { ToolError: [{ command: 'a', filter: 'b', short_circuit: true }] } },
  { hooks: [{ trigger: 'pre_tool', script: 'a' }], async_webhooks: [{ url: 'http://a', batch_size: 2 }] },
])('schema.json accepts %j', (config) => {
  expect(validateConfig(config)).toBe(true)
})

test.each([{ hooks: { preToolUze: ['a'] } }, { preToolUse: [{ comand: 'a' }] }, { hooks: [{ timeout_secs: 'x' }] }])(
  'schema.json rejects %j',
  (config) => {
    expect(validateConfig(config)).toBe(false)
  },
)
