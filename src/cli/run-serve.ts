/** Runs a server until it is told to stop, and says where it is. */

import { once } from 'node:events';
import { LogidxError } from '../base/errors.js';
import type { Store } from '../index.js';
import { isRevoked } from '../server/auth/token-file.js';
import { isLoopback } from '../server/exchange.js';
import { type ServeOptions, serve } from '../server/serve.js';
import { shortPath } from './output/notices.js';
import { say } from './output/streams.js';
import { stopSignal } from './stop-signal.js';

export async function runServe(store: Store, flags: Omit<ServeOptions, 'log'>): Promise<void> {
  const stopped = once(stopSignal(), 'abort');
  const token = process.env.LOGIDX_TOKEN?.trim();
  if (token && isRevoked(store.folder, token)) {
    throw new LogidxError('BAD_OPTION', {
      message: 'LOGIDX_TOKEN holds a token that was revoked, which must not become the main one.',
      remedy: 'Unset it, or set it to a new secret.',
    });
  }
  const { url, syslogUrls, newToken, stop } = await serve(store.folder, {
    ...flags,
    token,
    log: (text) => say(`warning: ${text}`),
  });
  if (!isLoopback(flags.bind) && !flags.tlsCert)
    say('warning: Tokens and logs will cross the network as plain text. Add --tls-cert and --tls-key.');
  if (newToken) {
    say(`The main token is shown only this once. It may do anything:\n\n  export LOGIDX_TOKEN=${newToken}\n`);
    say(
      `Send an event, and find it:\n\n  curl ${url}/services/collector -H "Authorization: Splunk $LOGIDX_TOKEN" -d '{"event":"hello"}'`,
    );
    say(`  logidx search --server ${url} hello\n`);
  }
  for (const syslogUrl of syslogUrls) say(`Taking syslog at ${syslogUrl}`);
  say(`Serving ${shortPath(store.path)} at ${url}`);
  await stopped;
  await stop();
  say('Stopped. Every event that was acknowledged is on disk.');
}
