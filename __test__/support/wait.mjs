import { vi } from 'vitest'

/** Polls `condition` until it returns a truthy value, and returns that value. Rejects after 30 seconds. */
export function waitUntil(condition) {
  return vi.waitUntil(condition, { timeout: 30_000, interval: 5 })
}
