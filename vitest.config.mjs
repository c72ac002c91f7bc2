import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Globs and Vite's paths use forward slashes on Windows too. */
const inRoot = (path) => `${import.meta.dirname.replaceAll('\\', '/')}/${path}`;
/** The build compiles src/ into this folder, and the tests' imports of src/ are redirected to it. */
const TEST_MODULES = inRoot('.modules');
const ALL = 'test/**/*.test.{ts,tsx}';
/** These need programs besides Node on the PATH, so they run only with `--mode servers` or `--mode soak`. */
const WITH_SERVERS = 'test/**/*.servers.test.ts';
/** Tests run most code too briefly to repay V8's deepest compiling, and leave no core free for its collector. */
const LESS_V8_WORK = [
  '--no-turbo-inlining',
  '--no-flush-bytecode',
  '--single-threaded-gc',
  '--min-semi-space-size=32',
  '--max-semi-space-size=64',
];

export default defineConfig(({ mode }) => ({
  resolve: { alias: [{ find: /^(?:\.\.\/)+src\//, replacement: `${TEST_MODULES}/` }] },
  // The build's own output must not start another run.
  server: { watch: { ignored: ['{dist,.modules,coverage}/**', 'src/**/*-binary.ts'].map(inRoot) } },
  test: {
    globalSetup: 'build/test-setup.mjs',
    // Vitest cannot see which sources a test runs in a child process or a worker, so an edit to any reruns every test.
    forceRerunTriggers: ['{src,bin,build}/**', 'build.mjs', 'package.json'].map(inRoot),
    server: { deps: { external: [/\/\.modules\//] } },
    include: [mode === 'servers' ? WITH_SERVERS : ALL],
    exclude: mode === 'servers' || mode === 'soak' ? [] : [WITH_SERVERS],
    // Many tests wait for a process or a timer, so the cores have room for more than one each.
    maxWorkers: availableParallelism() + 1,
    execArgv: LESS_V8_WORK,
    // In `npm test` a worker loads the engine once for all its files, so those must leave no global state behind.
    isolate: mode !== 'test',
    testTimeout: mode === 'soak' ? 900_000 : 120_000,
    hookTimeout: 120_000,
    env: {
      TZ: 'UTC',
      // What logidx keeps for the user, such as its list of stores, stays out of the real home folder.
      XDG_STATE_HOME: inRoot('node_modules/.cache/test-state'),
      // Node would read these at each start, which takes longer than most commands do.
      NODE_EXTRA_CA_CERTS: '',
      // No test may ask a cloud machine's metadata service for credentials.
      AWS_EC2_METADATA_DISABLED: 'true',
      ...(mode === 'soak' && { LOGIDX_SOAK: '1' }),
    },
  },
}));
