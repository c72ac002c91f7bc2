/** Turns Ctrl-C into a request to stop cleanly. A second one ends the process at once, which loses nothing either. */

import { EXIT } from './failure.js';
import { say } from './output/streams.js';

/** `timeout` and `npx` pass on a signal that the process has had already, and that is no second request. */
const ECHO_MS = 250;

export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const stop = (): void => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  // The listeners stay, since Ink kills the process on a signal that only it listens for.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
  return controller.signal;
}

/** For work that a stop may end or cut short, and that can be run again. */
export async function untilStopped(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const signal = stopSignal();
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (!signal.aborted) return;
  say('Stopped. Run the same command to finish it.');
  process.exitCode = EXIT.interrupted;
}
