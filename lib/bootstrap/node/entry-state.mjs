// read-ahead.cjs appends an import of this module to an ES module entry, followed by an assignment to `hasSettled`.
export const entryState = { hasSettled: false }
