'use strict'

exports.HookRunner = require('./lib/runner.js').HookRunner
