/** `serve`: prints the server's addresses, and runs it until a signal stops it. */

import { once } from 'node:events';
import { refuseOption } from '../../../base/errors.js';
import type { NodeOptions } from '../../../cluster/node.js';
import type { Store } from '../../../index.js';
import { isLoopback } from '../../../server/connections.js';
import { type ServeOptions, serve } from '../../../server/serve.js';
import { say, warn } from '../../output/streams.js';
import { stopSignal } from '../../stop-signal.js';

export interface ServeFlags extends Omit<ServeOptions, 'log' | 'say'>, Partial<NodeOptions> {}

export async function runServe(store: Store, flags: ServeFlags): Promise<void> {
  const stopped = once(stopSignal(), 'abort');
  const options = { ...flags, token: process.env.LOGIDX_TOKEN?.trim(), log: warn, say };
  const node = nodeOptionsIn(flags);
  const openBackend: Parameters<typeof serve>[2] =
    node && (async (context) => (await import('../../../cluster/node.js')).joinCluster(context, node));
  const { url, syslogUrls, newToken, stop } = await serve(store.folder, options, openBackend);
  if (!isLoopback(flags.bind) && !flags.tlsCert)
    warn('Tokens and logs will cross the network as plain text. Add --tls-cert and --tls-key.');
  if (newToken) {
    say(`The main token is shown only this once. It may do anything:\n\n  export LOGIDX_TOKEN=${newToken}\n`);
    say(
      `Send an event, and find it:\n\n  curl ${url}/services/collector -H "Authorization: Splunk $LOGIDX_TOKEN" -d '{"event":"hello"}'`,
    );
    say(`  logidx search --server ${url} hello\n`);
  }
  for (const syslogUrl of syslogUrls) say(`Taking syslog at ${syslogUrl}`);
  say(`The search page is at ${url}`);
  say(`Serving ${node ? `the cluster on ${node.remote}` : store.path} at ${url}`);
  await stopped;
  await stop();
  say(`Stopped. Every event that was acknowledged is ${node ? 'in the cluster' : 'on disk'}.`);
}

function nodeOptionsIn({ cluster, remote, replicas, partitions }: ServeFlags): NodeOptions | undefined {
  if (cluster !== undefined && remote !== undefined) return { cluster, remote, replicas, partitions };
  if ((cluster ?? remote ?? replicas ?? partitions) === undefined) return undefined;
  refuseOption(
    "A cluster's node needs both --cluster nats://HOST:PORT and --remote s3://bucket/prefix.",
    'To keep the buckets of one machine in S3, set remote in logidx.toml instead.',
  );
}
