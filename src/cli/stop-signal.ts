/** Turns Ctrl-C into a request to stop cleanly. A second one ends the process at once, which loses nothing either. */

import { EXIT } from './failure.js';
import { say } from './output/streams.js';

/** `timeout` and `npx` forward a signal that the process already got. A repeat this soon is not a second Ctrl-C. */
const ECHO_MS = 250;

export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const stop = (): void => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  // The listeners are never removed, because Ink kills the process on a signal that nothing else listens for.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
  return controller.signal;
}

/** Runs work that Ctrl-C may cut short, and that can safely be run again. */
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
