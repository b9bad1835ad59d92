import { defineConfig } from 'vitest/config'

// The install tests download Node versions and build from source, so only `npm run test:install` runs them.
const isInstallRun = process.env.npm_lifecycle_event === 'test:install'

export default defineConfig({
  test: {
    include: [
      isInstallRun ? '__test__/install/*.test.mjs' : '__test__/{api,cli,config,dialects,package,process}/*.test.mjs',
    ],
    globalSetup: '__test__/support/global-setup.mjs',
    setupFiles: '__test__/support/isolate.mjs',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    server: { deps: { external: [/\/(index\.js|lib\/.*)$/] } },
  },
})
