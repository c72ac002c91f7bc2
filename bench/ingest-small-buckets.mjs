// Ingests with a fixed bucket size, which only the library can set.
//
//   ingest-small-buckets.mjs STORE PATH BUCKET_BYTES

import { createRequire } from 'node:module';

const { open } = createRequire(import.meta.url)('../dist/index.cjs');
const [store, path, bucketBytes] = process.argv.slice(2);
await (await open(store)).ingest(path, { tuning: { bucketBytes: Number(bucketBytes) } });
