/** Verifies every file of an index's manifests. */

import { isUnreadable } from '../../bucket/bucket.js';
import type { RangeReader } from '../../bucket/files.js';
import type { CatalogView } from '../catalog/catalog.js';
import { type Entry, isManifest, type Manifest } from '../catalog/entry.js';
import { FilterStripes } from '../manifests/filter-stripes.js';
import { ENTRIES_FILES, readCopy, withManifest } from '../manifests/manifest-files.js';

export interface ManifestProblem {
  readonly manifest: Manifest;
  readonly message: string;
  /** Whether neither copy of its entries can be read. */
  readonly isLost: boolean;
}

/** A manifest's problems come after those of the manifests below it. */
export async function manifestProblems(catalog: CatalogView, entries = catalog.entries): Promise<ManifestProblem[]> {
  const { index } = catalog;
  const problems: ManifestProblem[] = [];
  for (const manifest of entries.filter(isManifest)) {
    const address = { storePath: index.storePath, folder: index.bucketPath(manifest.id), manifest, isDirect: true };
    const { below, messages } = await withManifest(index.files, address, (source) => check(source, manifest));
    problems.push(...(await manifestProblems(catalog, below ?? [])));
    if (messages.length > 0) problems.push({ manifest, message: messages.join(' '), isLost: !below });
  }
  return problems;
}

async function check(source: RangeReader, manifest: Manifest): Promise<{ below?: Entry[]; messages: string[] }> {
  const { id, filters, buckets } = manifest;
  const messages: string[] = [];
  const note = (error: unknown): undefined => {
    if (!isUnreadable(error)) throw error;
    messages.push(error.message);
  };
  let below: Entry[] | undefined;
  for (const file of ENTRIES_FILES) below = (await readCopy(source, manifest, file).catch(note)) ?? below;
  if (filters) await new FilterStripes(source, id, filters, buckets).verify().catch(note);
  return { below, messages };
}
