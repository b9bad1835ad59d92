export const JSON_CONFIG = '.hooks.json'
export const TOML_CONFIG = '.atomcode/hooks/hooks.toml'
export const YAML_CONFIG = '.auracode/hooks.yaml'

/** Returns an AtomCode JSON config with one named `PreToolUse` hook for each entry of `commandsByName`. */
export function buildNamedConfig(commandsByName) {
  const hooks = {}
  for (const [name, command] of Object.entries(commandsByName)) hooks[name] = { event: 'pre_tool_use', command }
  return { hooks }
}

/** Returns `runner.list()` without the built-ins. */
export function listConfiguredHooks(runner) {
  return runner.list().filter(({ scope }) => scope !== 'builtin')
}
