/** `forward`: runs a forwarder, and reports what it sent. */

import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { reasonOf, refuseOption, systemCode } from '../../../base/errors.js';
import { formatBytes, formatCount, plural } from '../../../base/text.js';
import { forward, stateFolderFor } from '../../../client/forward/forward.js';
import { Client } from '../../../client/http-client.js';
import type { IngestOptions, Store } from '../../../index.js';
import { EXIT } from '../../failure.js';
import { noticeLines, shortPath } from '../../output/notices.js';
import { say } from '../../output/streams.js';
import { stopSignal } from '../../stop-signal.js';

interface ForwardFlags extends IngestOptions {
  readonly to: string;
  readonly once?: boolean;
  readonly state?: string;
  readonly tlsCa?: string;
}

export async function runForward(
  store: Store,
  paths: readonly string[],
  { to, once, tlsCa, ...flags }: ForwardFlags,
): Promise<void> {
  const client = new Client(to, { ca: tlsCa === undefined ? undefined : readCertificates(tlsCa) });
  const state = stateFolderFor(client, flags.state);
  const signal = stopSignal();
  let hasCaughtUp = false;
  let refused = 0;
  try {
    const { events, bytes, notices } = await forward(client, store.folder, paths, {
      ...flags,
      follow: !once,
      state,
      signal,
      say,
      onRefused(message) {
        refused++;
        say(message);
      },
      onNotice: (notice) => noticeLines([notice]).forEach(say),
      onProgress({ isWaiting, events: sent }) {
        if (!isWaiting || hasCaughtUp) return;
        hasCaughtUp = true;
        say(
          `Sent ${plural(sent, 'event')} to ${client.url}, and waiting for more. Checkpoints are in ${shortPath(state)}.`,
        );
      },
    });
    say(
      `Sent ${plural(events, 'event')} (${formatBytes(bytes)}) to ${client.url}${refused > 0 ? `, which refused ${formatCount(refused)}` : ''}.`,
    );
    if (once && (refused > 0 || notices.some(({ level }) => level === 'problem'))) process.exitCode = EXIT.failure;
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
    say('Stopped before all was sent. Run the same command to go on from there.');
    if (once) process.exitCode = EXIT.interrupted;
  }
}

function readCertificates(path: string): string {
  try {
    const text = readFileSync(path, 'utf8');
    // Parse it here, because TLS would silently ignore a file with no certificate, and then trust nothing.
    new X509Certificate(text);
    return text;
  } catch (error) {
    return refuseOption(
      `Cannot use ${path} for --tls-ca: ${systemCode(error) ? reasonOf(error) : 'it has no PEM certificate'}.`,
      "Give a PEM file with the server's certificate, or that of its issuer.",
    );
  }
}
