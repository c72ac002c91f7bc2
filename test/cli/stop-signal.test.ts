import { expect } from 'vitest';
import { PATIENCE, start } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';

onPosix('two signals that come together, as under timeout or npx, still stop a server cleanly', async ({ skip }) => {
  // The coverage probe blocks a stopping server for so long that the second signal looks like a second Ctrl-C.
  skip(Boolean(process.env.LOGIDX_COVERAGE));
  const server = start(scratch(), ['serve', '--port', '0']);
  await expect.poll(() => server.stderr, PATIENCE).toContain('Serving');
  for (const signal of ['SIGSTOP', 'SIGINT', 'SIGTERM', 'SIGCONT']) server.child.kill(signal);
  expect([await server.exit, server.stderr]).toEqual([0, expect.stringContaining('Stopped.')]);
});
