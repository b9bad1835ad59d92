import fs from 'node:fs'

/** Extracts the JavaScript blocks of a Markdown file. A comment after `console.log` is that line's expected output. */
export function extractSnippets(markdownFile) {
  const markdown = fs.readFileSync(new URL(`../../${markdownFile}`, import.meta.url), 'utf8')
  const snippets = []
  for (const [, source] of markdown.matchAll(/```js\n([^]*?)```/g)) {
    let expectedStdout = ''
    for (const [, line] of source.matchAll(/^console\.log.* \/\/ (.*)/gm)) expectedStdout += `${line}\n`
    const scriptName = /^import /m.test(source) ? 'snippet.mjs' : 'snippet.cjs'
    snippets.push({ markdownFile, source, scriptName, expectedStdout })
  }
  return snippets
}
