/** Runs a forwarder, and says what it sent. */

import { formatBytes, plural } from '../base/text.js';
import type { IngestOptions, Store } from '../index.js';
import { Client } from '../server/client.js';
import { forward, stateFolderFor } from '../server/forward/forward.js';
import { EXIT } from './failure.js';
import { noticeLines, shortPath } from './output/notices.js';
import { say } from './output/streams.js';
import { stopSignal } from './stop-signal.js';

interface ForwardFlags extends IngestOptions {
  readonly to: string;
  readonly once?: boolean;
  readonly state?: string;
}

export async function runForward(
  store: Store,
  paths: readonly string[],
  { to, once, ...flags }: ForwardFlags,
): Promise<void> {
  const client = new Client(to);
  const state = stateFolderFor(client, flags.state);
  const signal = stopSignal();
  let hasCaughtUp = false;
  try {
    const { events, bytes, notices } = await forward(client, store.folder, paths, {
      ...flags,
      follow: !once,
      state,
      signal,
      say,
      onNotice: (notice) => noticeLines([notice]).forEach(say),
      onProgress({ isWaiting, events: sent }) {
        if (!isWaiting || hasCaughtUp) return;
        hasCaughtUp = true;
        say(
          `Sent ${plural(sent, 'event')} to ${client.url}, and waiting for more. Checkpoints are in ${shortPath(state)}.`,
        );
      },
    });
    say(`Sent ${plural(events, 'event')} (${formatBytes(bytes)}) to ${client.url}.`);
    if (once && notices.some(({ level }) => level === 'problem')) process.exitCode = EXIT.failure;
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
    say('Stopped before all was sent. Run the same command to go on from there.');
    if (once) process.exitCode = EXIT.interrupted;
  }
}
