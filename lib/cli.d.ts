/**
 * Runs the `hook-runner` command in this process. Writes to stdout and stderr, and sets `process.exitCode`.
 * @param args the arguments after the program name, such as `process.argv.slice(2)`
 */
export function main(args: string[]): void
