import { TestRunner, test } from 'vitest';

const IS_WINDOWS = process.platform === 'win32';

/** For a test that needs signals, `ulimit` or file modes. On Windows, `child.kill` ends a process with no handler run. */
export const onPosix = test.skipIf(IS_WINDOWS);

/** The same, for a helper that is called within a test. */
export function needsPosix(context = TestRunner.getCurrentTest().context) {
  context.skip(IS_WINDOWS, 'It needs POSIX.');
}
