import { defineConfig } from 'vitest/config';

/** These need programs besides Node on the PATH, so they run only with `--mode servers`. */
const WITH_SERVERS = 'test/**/*.servers.test.ts';

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'servers' ? WITH_SERVERS : 'test/**/*.test.{ts,tsx}'],
    exclude: mode === 'servers' ? [] : [WITH_SERVERS],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // No test may ask a cloud machine's metadata service for credentials.
    env: { TZ: 'UTC', AWS_EC2_METADATA_DISABLED: 'true' },
  },
}));
