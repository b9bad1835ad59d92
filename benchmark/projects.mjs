// Creates temporary projects with generated configs.
import fs from 'node:fs'
import path from 'node:path'
import { temporaryDirectory } from './environment.mjs'

/** @typedef {{ cwd: string, trustProject: true }} Project Options for `HookRunner.load`. */

/**
 * @param {string} configPath Relative to the project.
 * @param {string} configText
 * @returns {Project}
 */
export function createProject(configPath, configText) {
  const cwd = fs.mkdtempSync(path.join(temporaryDirectory, 'project-'))
  const filePath = path.join(cwd, configPath)
  fs.mkdirSync(path.dirname(filePath), { recursive: true })
  fs.writeFileSync(filePath, configText)
  return { cwd, trustProject: true }
}

/** @param {number} hookCount */
export function createJsonProject(hookCount) {
  /** @type {Record<string, object>} */
  const hooks = {}
  for (let index = 0; index < hookCount; index++) {
    hooks[`h${index}`] = { event: 'pre_tool_use', matcher: `tool${index}*`, command: `./check ${index}` }
  }
  return createProject('.hooks.json', JSON.stringify({ hooks }))
}

/**
 * Makes `project` a repository, and returns a new directory that is `depth` levels below its root.
 * @param {Project} project
 * @param {number} depth
 */
export function createSubdirectory(project, depth) {
  const directory = path.join(project.cwd, ...Array(depth).fill('package'))
  fs.mkdirSync(path.join(project.cwd, '.git'))
  fs.mkdirSync(directory, { recursive: true })
  return directory
}

/** @param {number} hookCount */
export function createTomlProject(hookCount) {
  let configText = ''
  for (let index = 0; index < hookCount; index++) {
    configText += `[[hooks]]\nname = "h${index}"\ntrigger = "pre_tool"\nscript = "${index}.sh"\n`
  }
  return createProject('.atomcode/hooks/hooks.toml', configText)
}

/** @param {number} hookCount */
export function createYamlProject(hookCount) {
  let configText = 'hooks:\n  PreToolUse:\n'
  for (let index = 0; index < hookCount; index++) {
    configText += `    - command: ./check ${index}\n      filter: tool${index}\n`
  }
  return createProject('.auracode/hooks.yaml', configText)
}
