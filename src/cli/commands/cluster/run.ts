/** `cluster status`: prints the state of a cluster's nodes and partitions. */

import { refuseOption } from '../../../base/errors.js';
import { formatBytes, formatCount, formatDuration, plural, printable } from '../../../base/text.js';
import { readNodeFile } from '../../../cluster/replica/node-file.js';
import { type ClusterStatus, clusterStatus } from '../../../cluster/status.js';
import type { Store } from '../../../index.js';
import { EXIT } from '../../failure.js';
import { printList } from '../../output/list.js';
import { printLines } from '../../output/streams.js';

interface StatusFlags {
  readonly cluster?: string;
  readonly format: 'table' | 'json';
}

export async function runStatus({ folder }: Store, { cluster, format }: StatusFlags): Promise<void> {
  const url = cluster ?? readNodeFile(folder)?.nats;
  if (url === undefined)
    refuseOption(
      `The store at ${folder.path} is not that of a cluster's node.`,
      "Name the cluster's NATS with --cluster nats://HOST:PORT.",
    );
  const status = await clusterStatus(url);
  if (format === 'json') await printLines([JSON.stringify(status)]);
  else await printTables(status);
  if (status.problems.length > 0) process.exitCode = EXIT.nothingFound;
}

async function printTables(status: ClusterStatus): Promise<void> {
  const { nats, remote, events, rawBytes, buckets, queueBytes, queueLimitBytes, nodes, partitions, problems } = status;
  const contents = `${plural(events, 'event')} (${formatBytes(rawBytes)}) in ${plural(buckets, 'bucket')}`;
  const queue = `It takes ${formatBytes(queueBytes)} in NATS, and refuses events at ${formatBytes(queueLimitBytes)}.`;
  await printLines([printable(`The cluster on ${nats} has ${contents} at ${remote}.`), queue, '']);
  if (nodes.length > 0) {
    await printList(nodes, 'table', [
      { title: 'node', cell: ({ name }) => name },
      { title: 'host', cell: ({ host }) => host },
      { title: 'url', cell: ({ url }) => url ?? '' },
      { title: 'version', cell: ({ version }) => version },
      { title: 'partitions', isNumeric: true, cell: ({ partitions }) => String(partitions.length) },
      { title: 'upkeep', cell: ({ hasUpkeep }) => (hasUpkeep ? 'yes' : '') },
    ]);
    await printLines(['']);
  }
  await printList(partitions, 'table', [
    { title: 'partition', isNumeric: true, cell: ({ partition }) => String(partition) },
    { title: 'node', cell: ({ node }) => node ?? 'none' },
    { title: 'waiting', isNumeric: true, cell: ({ waitingMessages }) => formatCount(waitingMessages) },
    { title: 'lag', isNumeric: true, cell: ({ lagSeconds }) => formatDuration(lagSeconds * 1000) },
  ]);
  if (problems.length > 0) await printLines(['', ...problems.map(printable)]);
}
