// Surrounds the real buckets of a stopped cluster with records of buckets that do not exist, and seals them all.
// Only the manifests above the real buckets are uploaded, so a search or a node that read any other would fail.
// It imports the source, so catalog.mjs bundles it first.
//
//   simulate-catalog.mjs NATS_URL BUCKETS BUCKET_MICROSECONDS

import { disk } from '../src/base/file-system.js';
import { BLOCK_BYTES } from '../src/bloom/split-block.js';
import { existingCluster } from '../src/cluster/cluster.js';
import { isBucket, MANIFEST_SUFFIX, totalsOf } from '../src/store/catalog/entry.js';
import { withBucket } from '../src/store/catalog/snapshot.js';
import { summaryOf } from '../src/store/maintenance/seal.js';
import { planSeals } from '../src/store/maintenance/seal-plan.js';
import { encodeFile, fileCountOf, layoutFor } from '../src/store/manifests/filter-stripes.js';
import { encodeEntries } from '../src/store/manifests/manifest-files.js';
import { putVerified } from '../src/store/tiers/s3/remote-bucket.js';

const BUCKETS_PER_ROUND = 4096;

async function main(url, total, span) {
  const { log, bootstrap, nats } = await existingCluster(url);
  const real = log.catalog('main').entries.toSorted((a, b) => a.earliest - b.earliest);
  const { earliest, latest } = totalsOf(real);
  const homeOf = (id) => `${bootstrap.remote}/main/${id}`;
  const first = Math.floor((total - real.length) / 2);
  let made = 0;
  const newId = () => `${(made++).toString(36).padStart(9, '0')}-0000000000`;

  const bucketAt = (i) => {
    const arrived = i - total;
    if (real[i - first]) return { ...real[i - first], arrived };
    const [id, start] = [newId(), earliest + (i - first) * span];
    // As if joined already, so that no node tries to read it.
    return { ...real[0], id, home: homeOf(id), arrived, earliest: start, latest: start + span - 1, parts: [] };
  };

  const manifestOf = async (entries) => {
    const id = newId() + MANIFEST_SUFFIX;
    const counts = entries.filter(isBucket).map(({ lexicon }) => lexicon.filterBlocks);
    const manifest = { id, ...summaryOf(entries), entriesBytes: 0, home: homeOf(id) };
    if (counts.length > 0) manifest.filters = layoutFor(counts);
    if (manifest.latest < earliest || manifest.earliest > latest) return manifest;
    const { contents, entriesBytes } = encodeEntries(id, entries);
    const read = (i, from, count) => {
      const bucket = entries[i];
      if (bucket.parts) return Buffer.alloc(count * BLOCK_BYTES);
      return withBucket(disk, { storePath: '', folder: '', bucket, isDirect: true }, (reader) =>
        reader.filterBlocks(from, count),
      );
    };
    const files = [...contents];
    for (let number = 0; manifest.filters && number < fileCountOf(manifest.filters); number++)
      files.push(await encodeFile(id, manifest.filters, number, counts, read));
    for (const { name, bytes } of files) await putVerified(`${manifest.home}/${name}`, bytes);
    return { ...manifest, entriesBytes };
  };

  const head = new Set();
  for (let i = 0; i < total; ) {
    for (const end = Math.min(i + BUCKETS_PER_ROUND, total); i < end; i++) head.add(bucketAt(i));
    for (let groups = planSeals([...head]); groups.length > 0; groups = planSeals([...head])) {
      for (const entry of groups.flat()) head.delete(entry);
      for (const group of groups) head.add(await manifestOf(group));
    }
  }
  const entries = [...head];
  const change = { put: entries.filter(isBucket), manifests: entries.filter((entry) => !isBucket(entry)) };
  await log.write(() => ({ index: 'main', change: { seal: real.map(({ id }) => id) } }));
  await log.write(() => ({ index: 'main', change }));
  // The second snapshot drops the commits, so a node starts as it would in an old cluster.
  await log.compact();
  await log.compact();
  console.log(entries.length);
  await nats.connection.close();
}

void main(process.argv[2], Number(process.argv[3]), Number(process.argv[4]));
