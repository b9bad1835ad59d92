// Prints the tool output with its secrets redacted. The runner replaces the original output with this copy.
import { readFileSync } from 'node:fs'

const SECRET_PATTERNS = {
  PRIVATE_KEY: /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)/g,
  API_KEY: /sk-\w{32,}[\w-]*|(?<=^|\W|\\[nrt])sk-[\w-]{20,}/g,
  TOKEN: /(?<=^|\W|\\[nrt])(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_)[\w-]{16,}/g,
  AWS_KEY: /(?<=^|\W|\\[nrt])(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
}
const PRIVATE_KEY_BOUNDARY = /-----(BEGIN|END) [A-Z ]*PRIVATE KEY/g
const BASE64_LINE = /(?<![\w+/])(?:[A-Za-z0-9+/]{20,}={0,2}|[A-Za-z0-9+/]+={1,2})(?=\s*$)/gm
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g

/** @param {string} text */
function redactText(text) {
  let redactedText = text
  for (const [secretType, pattern] of Object.entries(SECRET_PATTERNS)) {
    redactedText = redactedText.replace(pattern, `[REDACTED_${secretType}]`)
  }
  return redactedText
}

/**
 * Each string is redacted separately, so that a private key without its last line does not extend over other fields.
 * @param {string} json
 */
function redactJson(json) {
  let isInsidePrivateKey = false
  return json.replace(JSON_STRING, (literal) => {
    const text = JSON.parse(literal)
    let redactedText = redactText(text)
    // A key may be split into one string for each line.
    if (isInsidePrivateKey) redactedText = redactedText.replace(BASE64_LINE, '[REDACTED_PRIVATE_KEY]')
    for (const [, boundary] of text.matchAll(PRIVATE_KEY_BOUNDARY)) isInsidePrivateKey = boundary === 'BEGIN'
    return redactedText === text ? literal : JSON.stringify(redactedText)
  })
}

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

// HOOK_TOOL_OUTPUT_FILE is set when the output is too large for an environment variable or contains NUL.
const { HOOK_TOOL_OUTPUT_FILE: outputPath, HOOK_TOOL_OUTPUT: inlineOutput = '' } = process.env
const output = outputPath ? readFileSync(outputPath, 'utf8') : inlineOutput

const redactedOutput = isJson(output) ? redactJson(output) : redactText(output)
if (redactedOutput !== output) console.log(redactedOutput)
