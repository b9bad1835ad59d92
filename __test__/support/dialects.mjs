// Defines the same hook in each dialect.
import { buildClaudeConfig } from './claude.mjs'
import { createProject } from './project.mjs'

function formatToml(fields) {
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
  return ['[[hooks]]', ...lines].join('\n')
}

/** Each returns a file name and its content. JSON is also valid YAML. */
const CONFIG_BUILDERS = {
  skill: (event, fields) => ['hooks.json', { [event]: [fields] }],
  auracode: (event, { matcher, ...fields }) => ['hooks.yaml', { hooks: { [event]: [{ ...fields, filter: matcher }] } }],
  'atomcode-json': (event, fields) => ['hooks.json', { hooks: { guard: { event, ...fields } } }],
  'atomcode-toml': (event, fields) => ['hooks.toml', formatToml({ trigger: event, ...fields })],
  claude: (event, { matcher, ...fields }) => [
    'hooks.json',
    buildClaudeConfig(event, [{ type: fields.url ? 'http' : 'command', ...fields }], matcher),
  ],
}

export const DIALECTS = Object.keys(CONFIG_BUILDERS)

/** `fields` are the common fields of the runner's only hook. */
export function createDialectRunner(dialect, event, fields, options) {
  const [file, content] = CONFIG_BUILDERS[dialect](event, fields)
  return createProject({ [file]: content }).createRunnerFromFile(file, { warm: false, ...options })
}
