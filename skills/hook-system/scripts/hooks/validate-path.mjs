// Denies a tool call whose path resolves outside the call's `cwd`, through `..`, an absolute path or a symlink.
import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import path from 'node:path'

const MAX_SYMLINK_COUNT = 40
const SEPARATOR_PATTERN = path.sep === '/' ? '/' : /[\\/]/
const HOME_PREFIX_PATTERN = /^~([\\/]|$)/

/**
 * Resolves `filePath` one component at a time, as the operating system does. The path need not exist.
 * @param {string} baseDirectory
 * @param {string} filePath
 * @param {{ symlinkCount: number }} state Shared by the recursive calls.
 * @returns {string}
 */
function resolveSymlinks(baseDirectory, filePath, state = { symlinkCount: 0 }) {
  const { root } = path.parse(filePath)
  let resolvedPath = root || baseDirectory
  for (const component of filePath.slice(root.length).split(SEPARATOR_PATTERN)) {
    const nextPath = path.join(resolvedPath, component)
    const stats = lstatSync(nextPath, { throwIfNoEntry: false })
    if (!stats?.isSymbolicLink()) {
      resolvedPath = nextPath
      continue
    }
    state.symlinkCount++
    if (state.symlinkCount > MAX_SYMLINK_COUNT) {
      throw new Error(`resolving ${filePath} follows more than ${MAX_SYMLINK_COUNT} symlinks`)
    }
    resolvedPath = resolveSymlinks(resolvedPath, readlinkSync(nextPath), state)
  }
  return resolvedPath
}

/**
 * Returns false if `filePath` cannot be resolved.
 * @param {string} filePath
 * @param {string} workingDirectory
 */
function isInsideWorkingDirectory(filePath, workingDirectory) {
  if (HOME_PREFIX_PATTERN.test(filePath)) return false
  try {
    const cwd = resolveSymlinks(process.cwd(), workingDirectory)
    // Some tools normalize `..` before resolving symlinks and others do not, so check both interpretations.
    for (const candidatePath of [filePath, path.resolve(cwd, filePath)]) {
      const relativePath = path.relative(cwd, resolveSymlinks(cwd, candidatePath))
      const [firstComponent] = relativePath.split(path.sep)
      if (firstComponent === '..' || path.isAbsolute(relativePath)) return false
    }
    return true
  } catch {
    return false
  }
}

const { tool_input: input, cwd = process.cwd() } = JSON.parse(readFileSync(0, 'utf8'))
const filePaths = [input?.path, input?.file_path, input?.filePath].filter((value) => typeof value === 'string')
const outsidePath = filePaths.find((filePath) => !isInsideWorkingDirectory(filePath, cwd))

if (outsidePath !== undefined) {
  console.error(`Path traversal: ${JSON.stringify(outsidePath)} is outside the working directory`)
  process.exit(2)
}
