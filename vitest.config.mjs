import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { TEST_MODULES } from './build/test-modules.mjs';

const ALL = 'test/**/*.test.{ts,tsx}';
/** These need programs besides Node on the PATH, so they run only with `--mode servers` or `--mode soak`. */
const WITH_SERVERS = 'test/**/*.servers.test.ts';

export default defineConfig(({ mode }) => ({
  resolve: { alias: [{ find: /^(?:\.\.\/)+src\//, replacement: `${TEST_MODULES}/` }] },
  test: {
    globalSetup: 'build/test-modules.mjs',
    server: { deps: { external: [/\/\.modules\//] } },
    include: [mode === 'servers' ? WITH_SERVERS : ALL],
    exclude: mode === 'servers' || mode === 'soak' ? [] : [WITH_SERVERS],
    // Many tests wait for a process or a timer, so the cores have room for more than one each.
    maxWorkers: availableParallelism() + 1,
    // With every core busy, the collector's own threads only add to the work.
    execArgv: ['--single-threaded-gc', '--min-semi-space-size=32', '--max-semi-space-size=64'],
    // In `npm test` a worker loads the engine once for all its files, so those must leave no global state behind.
    isolate: mode !== 'test',
    testTimeout: mode === 'soak' ? 900_000 : 120_000,
    hookTimeout: 120_000,
    env: {
      TZ: 'UTC',
      // What logidx keeps for the user, such as its list of stores, stays out of the real home folder.
      XDG_STATE_HOME: join(import.meta.dirname, 'node_modules/.cache/test-state'),
      // No test may ask a cloud machine's metadata service for credentials.
      AWS_EC2_METADATA_DISABLED: 'true',
      ...(mode === 'soak' && { LOGIDX_SOAK: '1' }),
    },
  },
}));
