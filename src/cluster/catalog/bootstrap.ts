/**
 * A cluster's first commit, which ties one NATS account to one S3 prefix.
 *
 * Invariant: everything under the prefix was put there by the cluster whose id is in its marker. The collector removes
 * whatever no commit names, so on any other prefix, or with a NATS that has lost its data, it would destroy buckets.
 */

import { randomUUID } from 'node:crypto';
import { LogidxError, refuseOption } from '../../base/errors.js';
import { CLUSTER_MARKER } from '../../store/store-folder.js';
import { ArchivedObject } from '../../store/tiers/s3/archived-object.js';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import { DEFAULT_PARTITIONS } from '../limits.js';
import { listFolders } from './bucket-commits.js';
import { CLUSTER, type CommitLog } from './commit-log.js';

/** The stored key of the bootstrap record. */
const BOOTSTRAP = 'founding';
/** Set once the marker is in S3. From then on, a node that finds none is looking at another S3. */
const MARKED = 'marked';

export interface Bootstrap {
  readonly id: string;
  readonly remote: string;
  readonly partitions: number;
}

export function bootstrapIn(log: CommitLog): Bootstrap | undefined {
  return log.value(BOOTSTRAP);
}

export async function bootstrapOrJoin(
  log: CommitLog,
  remote: string,
  partitions: number | undefined,
): Promise<Bootstrap> {
  // List before reading the catalog: a node that bootstraps the cluster meanwhile commits before it writes to S3.
  // The page size is left alone, since MinIO answers a page of one with only the folder's own marker.
  const isUsed = !(await clientFor(remote).list(remote).next()).done;
  await log.write(() => {
    if (bootstrapIn(log)) return undefined;
    if (isUsed) throw notOurs(remote);
    const bootstrap: Bootstrap = { id: randomUUID(), remote, partitions: partitions ?? DEFAULT_PARTITIONS };
    return { index: CLUSTER, checkpoints: [[BOOTSTRAP, bootstrap]] };
  });
  const bootstrap = bootstrapIn(log) as Bootstrap;
  mustAgree('--remote', remote, bootstrap.remote);
  mustAgree('--partitions', partitions ?? bootstrap.partitions, bootstrap.partitions);
  if (!isUsed && !log.value(MARKED)) await clientFor(remote).put(`${remote}/${CLUSTER_MARKER}`, markerOf(bootstrap));
  await mustHaveClusterMarker(log, bootstrap);
  await log.write(() => (log.value(MARKED) ? undefined : { index: CLUSTER, checkpoints: [[MARKED, {}]] }));
  return bootstrap;
}

export async function mustHaveClusterMarker(log: CommitLog, bootstrap: Bootstrap): Promise<void> {
  const { remote } = bootstrap;
  const url = `${remote}/${CLUSTER_MARKER}`;
  const marker = await clientFor(remote)
    .get(url)
    .catch(async (error: unknown) => {
      // An S3 life-cycle rule archives the marker first, since it is the oldest object.
      if (!(error instanceof ArchivedObject && log.value(MARKED) && (await holdsOwnBuckets(log, remote)))) throw error;
      await clientFor(remote).put(url, markerOf(bootstrap));
      return markerOf(bootstrap);
    });
  if (marker?.equals(markerOf(bootstrap))) return;
  if (marker) throw notOurs(remote);
  refuseOption(
    `${url} is missing, so this is not the S3 that the cluster on this NATS was founded on, or it has been emptied.`,
    'Give every node the same AWS_ENDPOINT_URL. A cluster that starts afresh needs a NATS with no data, too.',
  );
}

/** Ids are random, so one bucket that a catalog names proves whose prefix this is. An empty prefix is safe too. */
async function holdsOwnBuckets(log: CommitLog, remote: string): Promise<boolean> {
  let isEmpty = true;
  for await (const { index, id } of listFolders(remote)) {
    if (log.catalog(index).isInHead(id) || log.catalog(index).retired.has(id)) return true;
    isEmpty = false;
  }
  return isEmpty;
}

function markerOf({ id }: Bootstrap): Buffer {
  return Buffer.from(`${JSON.stringify({ cluster: id })}\n`);
}

function notOurs(remote: string): LogidxError {
  return new LogidxError('BAD_OPTION', {
    message: `${remote} holds objects that the cluster on this NATS did not put there.`,
    remedy:
      'Give a new cluster a prefix of its own, and an old one its own NATS. If NATS has lost its data, see docs/cluster.md.',
  });
}

function mustAgree(flag: string, given: string | number, recorded: string | number): void {
  if (given === recorded) return;
  refuseOption(
    `The cluster on this NATS was founded with ${flag} ${recorded}, not ${given}.`,
    'Give the same, or give a second cluster a NATS account of its own.',
  );
}
