import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { REPOSITORY_DIRECTORY } from '../support/package.mjs'
import { createProjectWithPackage } from '../support/project.mjs'
import { extractSnippets } from '../support/snippets.mjs'

const README_FILES = ['README.md', 'README.zh-CN.md']
const RELATIVE_LINK_PATTERN = /\]\((?!https:)([^)#]*)#?([^)]*)\)/g

function listAnchors(markdown) {
  const headings = [...markdown.matchAll(/^#+ (.*)/gm)]
  return headings.map(([, title]) => title.toLowerCase().replaceAll(' ', '-'))
}

test.each([...README_FILES, 'skills/hook-system/SKILL.md'].flatMap(extractSnippets))(
  'a snippet of $markdownFile prints the output in its comments',
  async ({ source, scriptName, expectedStdout }) => {
    const project = createProjectWithPackage()
    project.writeFile(`skill/${scriptName}`, source)
    const result = await project.runNode([scriptName], { cwd: project.resolvePath('skill') })
    expect(result).toMatchObject({ stdout: expectedStdout, code: 0 })
  },
)

test('every relative link in the READMEs and docs/ resolves to a file and a heading', () => {
  const pages = [...README_FILES, ...fs.globSync('docs/*.md', { cwd: REPOSITORY_DIRECTORY })]
  for (const page of pages) {
    const pagePath = path.join(REPOSITORY_DIRECTORY, page)
    for (const [link, file, anchor] of fs.readFileSync(pagePath, 'utf8').matchAll(RELATIVE_LINK_PATTERN)) {
      const targetPath = file ? path.resolve(path.dirname(pagePath), file) : pagePath
      const anchors = listAnchors(fs.readFileSync(targetPath, 'utf8'))
      expect(['', ...anchors], `${page}: ${link}`).toContain(anchor)
    }
  }
})
