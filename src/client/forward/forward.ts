/** Reads logs as an ingest does, and sends their events to a collector. */

import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { disk } from '../../base/file-system.js';
import { stateHome } from '../../base/state-home.js';
import { ingest } from '../../ingest/ingest.js';
import type { IngestOptions, IngestSummary } from '../../ingest/options.js';
import { StoreFolder } from '../../store/store-folder.js';
import type { Client } from '../http-client.js';
import { CollectorClient } from './collector-client.js';
import type { Reporter } from './dispatcher.js';
import { Outbox } from './outbox.js';

export interface ForwardOptions extends IngestOptions, Reporter {
  readonly signal: AbortSignal;
  /** The folder for the forwarder's checkpoints. */
  readonly state: string;
}

/** Each server has its own state folder. The scheme is ignored, so that turning on TLS does not resend everything. */
export function stateFolderFor({ stateUrl: url }: Client, given: string | undefined): string {
  if (given !== undefined) return resolve(given);
  const digest = createHash('sha256')
    .update(url.replace(/^https?:/, ''))
    .digest('hex')
    .slice(0, 8);
  return join(stateHome(), 'forward', `${new URL(url).host.replace(/[^\w.-]/g, '-')}-${digest}`);
}

/** `rules` is the store whose `logidx.toml` says how to read the logs. It need not exist. */
export function forward(
  client: Client,
  rules: StoreFolder,
  paths: readonly string[],
  options: ForwardOptions,
): Promise<IngestSummary> {
  const state = new StoreFolder(disk, options.state);
  const collector = new CollectorClient(client, options.signal);
  return ingest(rules, paths, options, (index) => Outbox.open(state, index, collector, options));
}
