/** Turns Ctrl-C into a request to stop cleanly. A second one ends the process at once, which loses nothing either. */

import { EXIT } from './failure.js';

export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // The listeners stay, since Ink kills the process on a signal that only it listens for.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
