/**
 * Checks a catalog, and makes one again from what is left of its two copies and from the buckets' folders.
 *
 * Invariant: each event in a folder is afterwards in one bucket of the index, or in a journal that was set aside.
 */

import { join } from 'node:path';
import { readWholeFile, unlessMissing } from '../../base/file-system.js';
import { plural } from '../../base/text.js';
import { BUCKET_ID, type Bucket, ignoreUnreadable } from '../../bucket/bucket.js';
import { MissingFile } from '../../bucket/files.js';
import { LAYOUTS, layoutOf } from '../../bucket/layouts.js';
import type { BucketLayout } from '../../bucket/reader.js';
import { boundsOf, joinBounds, mayShareEvents } from '../../event/bounds.js';
import { IdSet } from '../../event/id-set.js';
import { areSlotsIntact, decodeHeader, HEADER_BYTES } from '../catalog/catalog-file.js';
import { CATALOG, CatalogCorruption, CatalogReader, LOSS_MARK, SPARE_CATALOG } from '../catalog/catalog-reader.js';
import { lockCatalog, writeWholeCatalog } from '../catalog/catalog-writer.js';
import { isBucket, isManifest, type Manifest } from '../catalog/entry.js';
import { withBucket } from '../catalog/snapshot.js';
import { lockRole } from '../locks/role-lock.js';
import { rolesOf } from '../maintenance/abandoned.js';
import type { IndexFolder } from '../store-folder.js';
import { readDescriptor } from '../tiers/bucket-files.js';
import { setAside } from './set-aside.js';

const CHECKPOINTS_LOST =
  'How far each log had been read may be lost too: "logidx forget" each file, by its own path, before ingesting it again, or its events may be stored twice.';

export interface CatalogProblem {
  readonly message: string;
  /** Whether searches and writers can still use the catalog. */
  readonly isUsable: boolean;
}

export function checkCatalog(index: IndexFolder): CatalogProblem | undefined {
  const { problem } = readAsFarAsIntact(index, CATALOG);
  if (problem) return { message: problem, isUsable: false };
  // The spare is read first, since it is written second and must not seem to be ahead.
  const [spare, main] = [SPARE_CATALOG, CATALOG].map((name) => fileIn(index, name));
  const bad = (name: string): CatalogProblem => ({
    message: `${join(index.path, name)} fails a checksum.`,
    isUsable: true,
  });
  if (!main) return undefined;
  if (!areSlotsIntact(main)) return bad(CATALOG);
  if (!spare) return undefined;
  const isOfSameLog = decodeHeader(spare)?.firstCommit === decodeHeader(main)?.firstCommit;
  const agrees = !isOfSameLog || spare.subarray(HEADER_BYTES).equals(main.subarray(HEADER_BYTES, spare.length));
  return areSlotsIntact(spare) && agrees ? undefined : bad(SPARE_CATALOG);
}

/** Resolves to a description of what was done. */
export async function rebuildCatalog(index: IndexFolder): Promise<string> {
  const releases: (() => void)[] = [];
  try {
    // A running writer has the catalog in memory, and may not know of the damage.
    for (const role of rolesOf(index)) releases.push(await lockRole(index, role));
    releases.push(await lockCatalog(index));
    const main = readAsFarAsIntact(index, CATALOG);
    if (!main.problem) {
      const found = await recoverListed(main.catalog, await unsealAll(main.catalog));
      await writeWholeCatalog(main.catalog, main.catalog.lastCommit + 1);
      return found > 0 ? `Found ${plural(found, 'bucket')} by their folders.` : 'Wrote both copies afresh.';
    }
    const spare = readAsFarAsIntact(index, SPARE_CATALOG).catalog;
    const catalog = spare.lastCommit >= main.catalog.lastCommit ? spare : main.catalog;
    const damaged = fileIn(index, CATALOG);
    await unsealAll(catalog);
    const outcomes = await reconcile(catalog);
    if (damaged && outcomes.length > 0) await setAside(index, `${Date.now()}.${CATALOG}`, damaged);
    await writeWholeCatalog(catalog, catalog.lastCommit + 1);
    const origin = outcomes.length > 0 ? 'the buckets' : 'its spare copy';
    return [`Rebuilt it from ${origin}, with ${plural(catalog.entries.length, 'bucket')}.`, ...outcomes].join(' ');
  } finally {
    for (const release of releases) release();
  }
}

function fileIn({ files, path }: IndexFolder, ...names: string[]): Buffer | undefined {
  return unlessMissing(() => readWholeFile(files, join(path, ...names)));
}

/** With no catalog to name a bucket's layout, the name of its journal shows it. */
function journalIn(index: IndexFolder, id: string): { layout: BucketLayout; name: string; bytes: Buffer } | undefined {
  return LAYOUTS.flatMap((layout) => {
    const [{ name }] = layout.files;
    const bytes = fileIn(index, 'buckets', id, name);
    return bytes ? { layout, name, bytes } : [];
  })[0];
}

function readAsFarAsIntact(index: IndexFolder, name: string): { catalog: CatalogReader; problem?: string } {
  const catalog = new CatalogReader(index, true, name);
  try {
    return { catalog: catalog.refresh() };
  } catch (error) {
    if (!(error instanceof CatalogCorruption)) throw error;
    return { catalog, problem: error.problem };
  }
}

/** Resolves to the manifests that cannot be read. Their buckets drop out, and must be found by their folders. */
async function unsealAll(catalog: CatalogReader): Promise<Manifest[]> {
  const lost: Manifest[] = [];
  for (let left = catalog.entries.filter(isManifest); left.length > 0; left = catalog.entries.filter(isManifest)) {
    for (const manifest of left) {
      const entries = (await catalog.manifests.entriesOf(manifest).catch(ignoreUnreadable)) ?? [];
      if (entries.length === 0) lost.push(manifest);
      const retire = [[manifest.id, Date.now()]] as const;
      catalog.apply({ put: entries.filter(isBucket), manifests: entries.filter(isManifest), retire });
    }
  }
  return lost;
}

/** Adds the folders that only a lost manifest can have named, and resolves to how many. The rest stays as it is. */
async function recoverListed(catalog: CatalogReader, lost: readonly Manifest[]): Promise<number> {
  const { index } = catalog;
  const unnamed = index.files.list(index.buckets).filter((id) => !catalog.isInHead(id) && !catalog.retired.has(id));
  let count = 0;
  for (const id of unnamed.filter((id) => BUCKET_ID.test(id)).sort()) {
    const manifest = lost.find(({ firstId, lastId }) => id >= firstId && id <= lastId);
    const bucket = manifest && describe(index, id, undefined);
    // A crash may have left a rewrite that was never committed. It is newer than the bucket that has its events.
    if (!bucket || (await compare(index, bucket, catalog.entries.filter(isBucket))).shared > 0) continue;
    catalog.apply({ put: [{ ...bucket, arrived: bucket.arrived ?? manifest.arrived }] });
    count++;
  }
  return count;
}

/** Makes the catalog agree with the folders, and resolves to a sentence for each change. */
async function reconcile(catalog: CatalogReader): Promise<string[]> {
  const { index, retired } = catalog;
  const folders = index.files.list(index.buckets).filter((id) => BUCKET_ID.test(id) && !retired.has(id));
  const known = new Map(catalog.entries.filter(isBucket).map((bucket) => [bucket.id, bucket]));
  const found: Bucket[] = [];
  const outcomes: string[] = [];
  for (const id of folders) {
    const bucket = describe(index, id, known.get(id));
    if (bucket) found.push(bucket);
    else outcomes.push(...(await giveUp(index, id, 'has no events that can be found')));
  }
  if (found.every((bucket) => bucket === known.get(bucket.id)) && outcomes.length === 0) return [];

  const before = [...known.keys()];
  const gone = before.filter((id) => !folders.includes(id));
  if (gone.length > 0) outcomes.push(`${plural(gone.length, 'bucket')} of an older catalog had been replaced or lost.`);
  catalog.apply({ retire: before.map((id) => [id, 0]), forget: before });
  // Newest first, since a rewrite is newer than what it replaced, and ids sort by time.
  for (const bucket of found.sort((a, b) => (a.id < b.id ? 1 : -1))) {
    const { shared, own } = await compare(index, bucket, catalog.entries.filter(isBucket));
    if (shared === 0) catalog.apply({ put: [{ ...bucket, arrived: catalog.lastCommit + 1 }] });
    else if (own > 0)
      outcomes.push(...(await giveUp(index, bucket.id, 'was replaced by one without some of its events')));
  }
  for (const { id, home } of catalog.entries.filter(isBucket))
    for (const location of catalog.garbage)
      if (home ? location === home : location.includes(join('buckets', id))) catalog.garbage.delete(location);
  catalog.checkpoints.set(LOSS_MARK, { version: 1 });
  return [...outcomes, CHECKPOINTS_LOST];
}

/** Describes a bucket from its folder. It returns `known` itself if the folder agrees with it. */
function describe(index: IndexFolder, id: string, known: Bucket | undefined): Bucket | undefined {
  const described = readDescriptor(index.files, index.bucketPath(id));
  const journal = journalIn(index, id);
  if (known?.home && (described?.home === known.home || !(described || journal))) return known;
  if (described && !journal) return described;
  if (!journal || ((known?.state === 'warm' || known?.journalBytes === journal.bytes.length) && !known.home))
    return known;

  let bucket: Bucket | undefined;
  for (const { slice, end } of journal.layout.intactSlices(journal.bytes)) {
    const bounds = boundsOf(slice, 0, slice.count);
    bucket = {
      id,
      ...(journal.layout.version > 1 && { layout: journal.layout.version }),
      state: 'warm',
      events: (bucket?.events ?? 0) + slice.count,
      slices: (bucket?.slices ?? 0) + 1,
      rawBytes: (bucket?.rawBytes ?? 0) + slice.rawBytes,
      // Only a hot journal may end with a torn write. In any other, that is damage, which the next check finds.
      journalBytes: index.files.list(index.bucketPath(id)).length === 1 ? end : journal.bytes.length,
      ...(bucket ? joinBounds(bucket, bounds) : bounds),
    };
  }
  return bucket;
}

async function giveUp(index: IndexFolder, id: string, why: string): Promise<string[]> {
  const journal = journalIn(index, id);
  const kept =
    journal && `, and its journal is kept as ${await setAside(index, `${id}.${journal.name}`, journal.bytes)}`;
  return [`Bucket ${id} ${why}. It is left out${kept ?? ''}.`];
}

/** How many of a bucket's events are among the others', and how many are not. */
async function compare(
  index: IndexFolder,
  bucket: Bucket,
  others: readonly Bucket[],
): Promise<{ shared: number; own: number }> {
  const rivals = others.filter((other) => mayShareEvents(other, bucket));
  if (rivals.length === 0) return { shared: 0, own: bucket.events };
  const [theirs, ours] = [await intactIds(index, rivals), await intactIds(index, [bucket])];
  let shared = 0;
  for (const id of ours) if (theirs.has(...id)) shared++;
  return { shared, own: ours.size - shared };
}

async function intactIds(index: IndexFolder, buckets: readonly Bucket[]): Promise<IdSet> {
  const ids = new IdSet();
  for (const bucket of buckets) {
    const stored = { storePath: index.storePath, folder: index.bucketPath(bucket.id), bucket, isDirect: true };
    const journal = await withBucket(index.files, stored, (reader) => reader.rawJournal()).catch((error) => {
      if (!(error instanceof MissingFile)) throw error;
      return Buffer.alloc(0);
    });
    for (const { slice } of layoutOf(bucket).intactSlices(journal))
      for (let i = 0; i < slice.count; i++) ids.add(slice.writers[i], slice.sequences[i]);
  }
  return ids;
}
