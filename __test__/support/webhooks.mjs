/** Appears in webhook URLs and headers, and must never appear in results, logs or the spool. */
export const WEBHOOK_SECRET = 'SECRETSECRET'

/** The runner options that `buildWebhookToml` configs need. */
export const WEBHOOK_OPTIONS = { env: { KEY: WEBHOOK_SECRET }, sessionId: 's1' }

/** Returns an AtomCode TOML config with one entry in `section`, whose `X-Key` header is the variable `KEY`. */
export function buildWebhookToml(section, serverUrl, extraLines) {
  return [
    `[[${section}]]`,
    'name = "审计"',
    `url = "${serverUrl}/${WEBHOOK_SECRET}"`,
    'headers = { X-Key = "${KEY}" }',
    extraLines,
  ].join('\n')
}
