import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { open } from '../../../src/index.js';
import { MAX_BUCKET_BYTES } from '../../../src/store/write/bucket-size.js';
import { ROOT } from '../../support/cli.js';
import { commandsIn } from '../../support/life-cycle.js';
import { startMinio } from '../../support/minio.mjs';
import { scratch } from '../../support/scratch.js';

const MIB = 1024 * 1024;

test("one event of the benchmark's corpus is found in full remote buckets by fetching under 1 MiB", async () => {
  const minio = await startMinio();
  onTestFinished(() => minio.stop());
  const { folder, store, run, ok, buckets } = commandsIn(scratch(), minio.env());
  execFileSync(process.execPath, [join(ROOT, 'bench/make-corpus.mjs'), join(folder, 'logs'), '100']);
  await (await open(store)).ingest(join(folder, 'logs'), { tuning: { bucketBytes: MAX_BUCKET_BYTES } });
  expect(buckets().filter(({ rawBytes }) => rawBytes >= 30 * MIB).length).toBeGreaterThanOrEqual(3);
  ok('offload', 's3://logs/needle');
  for (const needle of ['5eed0fca11ab1e00', '203.0.113.77', 'OutOfMemoryError']) {
    rmSync(join(store, 'cache'), { recursive: true, force: true });
    const { events, remote } = JSON.parse(run('search', needle, '--stats', 'json').stderr.trim().split('\n').at(-1));
    expect(events.matched, needle).toBe(1);
    expect(remote.bytes, needle).toBeGreaterThan(0);
    expect(remote.bytes, needle).toBeLessThan(MIB);
  }
});
