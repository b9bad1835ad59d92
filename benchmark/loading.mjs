// Measures how the duration of `HookRunner.load` scales with the number of hooks.
/** @import { Project } from './projects.mjs' */
/** @import { Build, Samples } from './types.js' */
import { execFileSync } from 'node:child_process'
import { benchmarkDirectory } from './environment.mjs'
import { rotateItems } from './interleave.mjs'
import { createJsonProject, createTomlProject, createYamlProject } from './projects.mjs'
import { printMeasurements } from './report.mjs'
import { computeMedian, getSeries } from './statistics.mjs'

const ROUND_COUNT = 15
const HOOK_COUNTS = [1000, 10_000]
const PROJECT_FACTORIES = { JSON: createJsonProject, TOML: createTomlProject, YAML: createYamlProject }

/**
 * Loads `project` in a new process, as an agent would, and returns the duration in milliseconds.
 * @param {Build} build
 * @param {Project} project
 * @param {Project} warmupProject Loaded first, to page in the addon and the parser.
 */
function measureLoad(build, project, warmupProject) {
  const source = `
    const { HookRunner } = require(${JSON.stringify(build.directory)})
    HookRunner.load(${JSON.stringify(warmupProject)})
    const startTime = performance.now()
    HookRunner.load(${JSON.stringify(project)})
    performance.now() - startTime`
  const env = { ...process.env, FORCE_COLOR: '0' }
  const stdout = execFileSync(process.execPath, ['-p', source], { cwd: benchmarkDirectory, env })
  return Number(stdout)
}

/** @param {Build[]} builds */
export function measureConfigLoading(builds) {
  const measurements = []
  for (const [syntax, createSizedProject] of Object.entries(PROJECT_FACTORIES)) {
    const cases = []
    for (const build of builds) {
      for (const hookCount of HOOK_COUNTS) {
        cases.push({ build, hookCount, project: createSizedProject(hookCount) })
      }
    }

    /** @type {Samples} */
    const samples = new Map()
    for (let round = 0; round < ROUND_COUNT; round++) {
      for (const { build, hookCount, project } of rotateItems(cases, round)) {
        const durationMs = measureLoad(build, project, createSizedProject(1))
        getSeries(samples, `${build.name} ${hookCount}`).push(durationMs)
      }
    }

    const [smallMedians, largeMedians] = HOOK_COUNTS.map((hookCount) =>
      builds.map((build) => computeMedian(getSeries(samples, `${build.name} ${hookCount}`))),
    )
    const growthFactors = largeMedians.map((median, buildIndex) => median / smallMedians[buildIndex])
    measurements.push(
      { label: `${syntax}, 1,000 hooks, ms`, values: smallMedians },
      { label: `${syntax}, 10,000 hooks, ms`, values: largeMedians },
      { label: `${syntax}, growth factor`, values: growthFactors },
    )
  }
  printMeasurements('Config loading', builds, measurements)
}
