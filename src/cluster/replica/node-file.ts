/** The `cluster.json` of a node's store, which marks it as a cache of the cluster's. */

import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { refuseOption } from '../../base/errors.js';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { sampleOf } from '../../store/catalog/entry.js';
import { entryOf, readSnapshot } from '../../store/catalog/snapshot.js';
import { CLUSTER_MARKER, type StoreFolder } from '../../store/store-folder.js';

const SCHEMA = v.object({
  cluster: v.string(),
  /** The URL, with no credentials. */
  nats: v.string(),
  name: v.string(),
  /** The hash of each shared file when this node and the cluster last agreed on it. */
  files: v.record(v.string(), v.string()),
});

export type NodeFile = v.InferOutput<typeof SCHEMA>;

/** Undefined if the file is missing or damaged, since a node can start afresh. */
export function readNodeFile(store: StoreFolder): NodeFile | undefined {
  const text = unlessMissing(() => readWholeFile(store.files, join(store.path, CLUSTER_MARKER)))?.toString();
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), SCHEMA), text);
  return parsed.success ? parsed.output : undefined;
}

export function writeNodeFile(store: StoreFolder, file: NodeFile): Promise<void> {
  return replaceFile(store.files, store.path, CLUSTER_MARKER, Buffer.from(`${JSON.stringify(file)}\n`));
}

export function mustHaveNoOwnBuckets(store: StoreFolder): void {
  // A node's store cannot have buckets of its own, and its catalogs are not read, since damage there is harmless.
  if (readNodeFile(store) || readSnapshot(store).every((stored) => sampleOf(entryOf(stored)).inCluster)) return;
  refuseOption(
    `The store at ${store.path} has events of its own, and a node's store is only a cache.`,
    'Give the node a new folder with --data DIR, and send it logs with "logidx forward".',
  );
}

export async function markAsNode(store: StoreFolder, cluster: string, nats: string): Promise<NodeFile> {
  try {
    const known = readNodeFile(store);
    const fresh = { cluster, name: randomBytes(4).toString('hex'), files: {} };
    const file: NodeFile = { ...(known?.cluster === cluster ? known : fresh), nats };
    await writeNodeFile(store, file);
    return file;
  } catch (error) {
    throw storeError(error, 'write', store.path);
  }
}
