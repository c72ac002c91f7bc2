/** Lets a store search the buckets that another has offloaded. It fetches their filters, and never writes to S3. */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { writeSynced } from '../../base/file-system.js';
import { BUCKET_ID, type Bucket } from '../../bucket/bucket.js';
import { DESCRIPTOR, type Descriptor, decodeDescriptor } from '../../bucket/descriptor.js';
import { openBucket } from '../../bucket/layouts.js';
import { INDEX_NAME } from '../../config/index-name.js';
import { remoteUrl } from '../../config/s3-url.js';
import { mayShareEvents } from '../../event/bounds.js';
import { alike } from '../../store/catalog/entry.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { idsIn } from '../../store/maintenance/held-ids.js';
import { withMaintenanceLock } from '../../store/maintenance/lock.js';
import type { StoreCompactor } from '../../store/maintenance/store-placement.js';
import { COPY_FOLDER, locationInCopy } from '../../store/ownership/copy-folder.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { writeDescriptor } from '../../store/tiers/locations.js';
import { ArchivedObject, isDamagedOrArchived } from '../../store/tiers/s3/archived-object.js';
import { inGroupsOf } from '../../store/tiers/s3/remote-bucket.js';
import { RemoteReader } from '../../store/tiers/s3/remote-reader.js';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import { emptyCache } from '../../store/tiers/s3/store-cache.js';

const FETCHES_AT_ONCE = 8;
/** An attached bucket's `arrived` is cleared, because it counted the commits of another catalog. */
const AS_ATTACHED = { state: 'remote', isAttached: true, arrived: undefined } as const;

export interface Attachment {
  added: number;
  /** Buckets that the store had already. */
  known: number;
  /** Buckets that their owner has since replaced or taken back. */
  dropped: number;
  /** The URLs of descriptors that are damaged, or were removed during the attach. Their buckets are left out. */
  readonly unreadable: string[];
  /** An error for each bucket that is left out because its descriptor is in Glacier. */
  readonly archived: ArchivedObject[];
}

/** Brings the store up to date with the prefix. Running it again picks up the owner's changes. */
export async function attach(store: StoreFolder, url: string): Promise<Attachment> {
  const { prefix, listed } = await bucketsUnder(remoteUrl(url));
  const indexes = new Set([...listed.keys(), ...(store.exists() ? store.indexes().map(({ name }) => name) : [])]);
  const attachment: Attachment = { added: 0, known: 0, dropped: 0, unreadable: [], archived: [] };
  for (const name of indexes) {
    await store.createIndex(name);
    await withMaintenanceLock(store, async (compactorOf) =>
      attachIndex(await compactorOf(name), prefix, listed.get(name) ?? [], attachment),
    );
  }
  if (attachment.dropped > 0) await emptyCache(store);
  if (listed.size > 0 || attachment.dropped > 0) return attachment;
  throw new LogidxError('BAD_INPUT', {
    message: `There are no buckets under ${prefix}.`,
    remedy: 'Give the URL that "logidx offload" was given.',
  });
}

/** Resolves to how many buckets left the store. It makes no request to S3. */
export function detach(store: StoreFolder, url: string): Promise<number> {
  const prefix = remoteUrl(url);
  return withMaintenanceLock(store, async (compactorOf) => {
    let count = 0;
    for (const { name } of store.indexes()) {
      const compactor = await compactorOf(name);
      const attached = await attachedFrom(compactor, prefix);
      if (attached.length > 0) await compactor.remove(attached);
      count += attached.length;
    }
    if (count > 0) await emptyCache(store);
    return count;
  });
}

/** Lists the ids of complete buckets by index. If only a copy of a store has used the prefix, it lists those. */
async function bucketsUnder(prefix: string): Promise<{ prefix: string; listed: Map<string, string[]> }> {
  const listed = new Map<string, string[]>();
  const copies = new Set<string>();
  for await (const key of clientFor(prefix).list(prefix)) {
    const [index, id, name] = key.split('/');
    if (name === DESCRIPTOR && INDEX_NAME.test(index) && BUCKET_ID.test(id) && !listed.get(index)?.push(id))
      listed.set(index, [id]);
    if (COPY_FOLDER.test(index) && key.endsWith(`/${DESCRIPTOR}`)) copies.add(remoteUrl(prefix, index));
  }
  if (listed.size > 0 || copies.size === 0) return { prefix, listed };
  if (copies.size === 1) return bucketsUnder([...copies][0]);
  throw new LogidxError('BAD_INPUT', {
    message: `Several copies of a store have offloaded to ${prefix}.`,
    remedy: `Attach one of ${[...copies].join(', ')}.`,
  });
}

/** An original and its copies have the same events, so a store has only one of them attached at a time. */
function attachedFrom({ catalog, index }: StoreCompactor, prefix: string): Promise<Bucket[]> {
  const isUnderPrefix = ({ id, home = '' }: Bucket): boolean =>
    locationInCopy(home) === locationInCopy(remoteUrl(prefix, index.name, id));
  return catalog.refresh().buckets(alike((bucket) => bucket.isAttached === true && isUnderPrefix(bucket)));
}

/**
 * While both a bucket and its rewrite are listed, the rewrite is taken. But a joined bucket is rewritten in pieces, of
 * which some may be yet to come, so it is taken for as long as it is there.
 */
function unwanted(descriptors: readonly Descriptor[]): string[] {
  const joined = new Set(descriptors.flatMap(({ bucket }) => (bucket.parts ? bucket.id : [])));
  return descriptors.flatMap(({ bucket, replaces = [] }) =>
    replaces.some((id) => joined.has(id)) ? bucket.id : replaces,
  );
}

async function attachIndex(
  compactor: StoreCompactor,
  prefix: string,
  ids: readonly string[],
  attachment: Attachment,
): Promise<void> {
  const { catalog, index } = compactor;
  const locationOf = (id: string): string => remoteUrl(prefix, index.name, id);
  const others = (await attachedFrom(compactor, prefix)).filter(({ id, home }) => home !== locationOf(id));
  if (others.length > 0) await compactor.remove(others);
  attachment.dropped += others.length;
  const known = new Set((await catalog.buckets()).map(({ id }) => id));
  const descriptors: Descriptor[] = [];
  await inGroupsOf(FETCHES_AT_ONCE, ids, async (id) => {
    const url = `${locationOf(id)}/${DESCRIPTOR}`;
    try {
      const bytes = await clientFor(url).get(url);
      const descriptor = bytes && decodeDescriptor(bytes);
      if (descriptor?.bucket.id === id) descriptors.push(descriptor);
      else attachment.unreadable.push(url);
    } catch (error) {
      if (!(error instanceof ArchivedObject)) throw error;
      if (known.has(id)) attachment.known++;
      else attachment.archived.push(error);
    }
  });
  const replaced = new Set(unwanted(descriptors));
  const current = new Set(ids.filter((id) => !replaced.has(id)));
  const gone = (await attachedFrom(compactor, prefix)).filter(({ id }) => !current.has(id));
  const put = descriptors
    .map(({ bucket }) => bucket)
    // A bucket that is in this store's garbage is its own old copy, and must not be attached.
    .filter(({ id }) => current.has(id) && !known.has(id) && !catalog.garbage.has(locationOf(id)))
    .map((bucket): Bucket => ({ ...bucket, ...AS_ATTACHED, home: locationOf(bucket.id) }));
  await expectOnlyNewEvents(compactor, put);
  await inGroupsOf(FETCHES_AT_ONCE, put, (bucket) => stageFilter(compactor, bucket));
  if (put.length + gone.length > 0) {
    await catalog.recover();
    await catalog.commit({ put, stagedIn: compactor.placement.staging, retire: gone.map(({ id }) => [id, 0]) });
    await catalog.recover();
  }
  attachment.added += put.length;
  attachment.known += descriptors.filter(({ bucket }) => current.has(bucket.id)).length - put.length;
  attachment.dropped += gone.length;
}

/** An import, or a copy of the owner, may hold the same events in other buckets. A search would find them twice. */
async function expectOnlyNewEvents(compactor: StoreCompactor, buckets: readonly Bucket[]): Promise<void> {
  const { files, name, storePath } = compactor.index;
  for (const own of await compactor.buckets(alike(({ isAttached }) => !isAttached))) {
    const suspects = buckets.filter((bucket) => mayShareEvents(bucket, own.bucket));
    if (suspects.length === 0) continue;
    const held = await idsIn(files, own);
    for (const bucket of suspects) {
      const theirs: StoredBucket = { ...own, bucket, folder: compactor.index.bucketPath(bucket.id) };
      if ((await idsIn(files, theirs, (slice, i) => held.has(slice.writers[i], slice.sequences[i]))).size === 0)
        continue;
      throw new LogidxError('BAD_INPUT', {
        message: `Index ${name} of ${storePath} has events of ${bucket.home} already, and would give them twice.`,
        remedy: 'Attach it to a new store with --data DIR, or first delete the events that were imported from it.',
      });
    }
  }
}

async function stageFilter({ index: { files }, placement }: StoreCompactor, bucket: Bucket): Promise<void> {
  const folder = join(placement.staging, bucket.id);
  files.makeFolder(folder);
  try {
    const filter = await openBucket(new RemoteReader(bucket.home as string), bucket).verify('filter');
    for (const { name, bytes } of filter) await writeSynced(files, join(folder, name), bytes);
  } catch (error) {
    // The bucket is attached without its Bloom filter. Searches still work, and warn of it.
    if (!isDamagedOrArchived(error)) throw error;
  }
  await writeDescriptor(files, folder, bucket);
}
