/** Chooses the needles that are rarest in some files, and starts sieving the files for them. */

import { closeSync, readSync } from 'node:fs';
import { builtFile, requirePackage } from '../../base/package.js';
import type { Needle } from '../../event/log-files.js';
import type { LinkGuard } from '../discover/link-guard.js';
import { tryOrUndefined } from '../discover/try.js';
import type { FoundFile } from '../discover/walk.js';
import { Sieve } from './sieve.js';
import { newJob, SieveJob } from './sieve-job.js';
import { BLOCK_BYTES, HIT, MAX_NEEDLES } from './verdicts.js';

type Needles = readonly Needle[];

/** A thread takes as long to start as this takes to sieve. */
const BYTES_PER_THREAD = 128 * 1024 * 1024;
const MAX_WORKERS = 7;
const MAX_CANDIDATES = 8;
const SAMPLED_BLOCKS = 128;
const GOLDEN_RATIO = 1.618_033_988_75;

/** Undefined if no list is short enough to look for. */
export function rarestOf(
  lists: readonly Needles[],
  files: readonly FoundFile[],
  links: LinkGuard,
): Needles | undefined {
  const shortest = (list: Needles): number => Math.min(...list.map(({ text }) => text.length));
  const candidates = lists
    .filter(({ length }) => length > 0 && length <= MAX_NEEDLES)
    .sort((a, b) => shortest(b) - shortest(a))
    .slice(0, MAX_CANDIDATES);
  if (candidates.length < 2) return candidates[0];
  const sample = sampleOf(files, links);
  const hits = candidates.map((list) => new Sieve(list).ofBytes(sample).filter((verdict) => verdict & HIT).length);
  return candidates[hits.indexOf(Math.min(...hits))];
}

/** Blocks from all through the files, at steps of the golden ratio, which no regular order of files can match. */
function sampleOf(files: readonly FoundFile[], links: LinkGuard): Buffer {
  const total = files.reduce((sum, { stats }) => sum + stats.size, 0);
  const count = Math.min(Math.ceil(total / BLOCK_BYTES), SAMPLED_BLOCKS);
  const sample = Buffer.alloc(count * BLOCK_BYTES, '\n');
  for (let i = 0; i < count; i++) {
    let position = Math.floor(((i * GOLDEN_RATIO) % 1) * total);
    let file = 0;
    while (position >= files[file].stats.size) position -= files[file++].stats.size;
    const { descriptor } = tryOrUndefined(() => links.open(files[file].path)) ?? {};
    if (descriptor === undefined) continue;
    tryOrUndefined(() => readSync(descriptor, sample, i * BLOCK_BYTES, BLOCK_BYTES, position));
    closeSync(descriptor);
  }
  return sample;
}

/** A file that is not wanted keeps its number, and is not read. */
export function startSieve(
  files: readonly FoundFile[],
  needles: Needles,
  isWanted: (file: number) => boolean,
): SieveJob {
  const sieved = files.map(({ path, stats }, i) => ({ path, size: isWanted(i) ? stats.size : 0, inode: stats.ino }));
  const job = newJob(sieved, needles);
  const wanted = Math.min(Math.floor(sieved.reduce((sum, { size }) => sum + size, 0) / BYTES_PER_THREAD), MAX_WORKERS);
  const cores = wanted > 0 ? requirePackage<typeof import('node:os')>('node:os').availableParallelism() : 1;
  for (let i = 0; i < Math.min(wanted, cores - 1); i++) {
    const { Worker } = requirePackage<typeof import('node:worker_threads')>('node:worker_threads');
    // A thread that fails leaves its segments to the others.
    new Worker(builtFile('sieve-worker.cjs'), { workerData: job, execArgv: [], stdout: true, stderr: true })
      .on('error', () => {})
      .unref();
  }
  return new SieveJob(job);
}
