'use strict'
// Read from stdin. Reports how a launcher has started Node. src/process/warm/probe.rs parses the output.

const variables = Object.entries(process.env).map((entry) => entry.join('='))
process.stdout.write(['hook-runner-probe', '', process.execPath, process.argv0, '', ...variables, ''].join('\0'))
