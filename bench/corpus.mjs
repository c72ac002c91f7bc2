// Finds or makes the corpus, and makes the other forms of it that are measured.

import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { open, utimes } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { inBench, run } from './processes.mjs';
import { progress } from './report.mjs';

/** The size of the default corpus, which is the one that queries.json has answers for. */
export const DEFAULT_BYTES = 1_073_754_434;
const GZIP_PROCESSES = 2;

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }))
    .filter(({ stats }) => stats.isFile());
}

export const bytesIn = (folder) => filesIn(folder).reduce((total, { stats }) => total + stats.size, 0);

export async function openCorpus(folder, megabytes) {
  if (!existsSync(folder) || readdirSync(folder).length === 0) {
    progress(`Making a corpus of ${megabytes} MiB in ${folder}`);
    // The folder is renamed when it is complete, so that an interrupted run never leaves a partial corpus in use.
    const unfinished = `${folder}.unfinished-${process.pid}`;
    await run([process.execPath, inBench('make-corpus.mjs'), unfinished, String(megabytes)]);
    renameSync(unfinished, folder);
  }
  const bytes = bytesIn(folder);
  return { folder, files: filesIn(folder), bytes, isDefault: bytes === DEFAULT_BYTES };
}

async function gzipInto(target, args) {
  const file = await open(target, 'w');
  await run(['gzip', '-c', ...args], { output: file.fd }).finally(() => file.close());
}

/** Runs two jobs at once, each on every other file. */
function inHalves(files, job) {
  const half = (i) => files.filter((_, at) => at % GZIP_PROCESSES === i);
  return Promise.all(Array.from({ length: GZIP_PROCESSES }, (_, i) => job(half(i), i)));
}

/** The baseline for ingest: `gzip -1` of every file, in two processes. */
export async function gzipBaseline({ files }, scratch) {
  const folder = join(scratch, 'baseline');
  mkdirSync(folder);
  for (const { path } of files) preload(path);
  const start = performance.now();
  await inHalves(files, (half, i) => gzipInto(join(folder, `${i}.gz`), ['-1', ...half.map(({ path }) => path)]));
  const milliseconds = performance.now() - start;
  // The output is removed at once, or writing it back to disk would slow the next measurement.
  rmSync(folder, { recursive: true });
  return { milliseconds };
}

/** Compresses the files as logrotate would. Their mtimes are kept, since the sshd logs name no year. */
export async function asGzippedFiles(corpus, scratch) {
  const folder = join(scratch, 'gzipped');
  if (existsSync(folder)) return folder;
  progress('Compressing a copy of the corpus');
  await inHalves(corpus.files, async (half) => {
    for (const { path, stats } of half) {
      const target = join(folder, `${relative(corpus.folder, path)}.gz`);
      mkdirSync(dirname(target), { recursive: true });
      await gzipInto(target, [path]);
      await utimes(target, stats.atime, stats.mtime);
    }
  });
  return folder;
}

export async function asOneFile({ files }, scratch) {
  const target = join(scratch, 'all.log');
  for (const { path } of files) {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22 })) appendFileSync(target, chunk);
  }
  await utimes(target, files.at(-1).stats.atime, files.at(-1).stats.mtime);
  return target;
}

/** Reads a file or a folder into the page cache, since some machines evict pages that have been idle. */
export function preload(path) {
  const buffer = Buffer.allocUnsafe(2 ** 20);
  for (const file of statSync(path).isDirectory() ? filesIn(path) : [{ path }]) {
    const descriptor = openSync(file.path, 'r');
    while (readSync(descriptor, buffer) > 0);
    closeSync(descriptor);
  }
}

/** Waits for a folder's files to reach the disk, so that their writing slows nothing that is timed. */
export async function flush(folder) {
  for (const { path } of filesIn(folder)) {
    const file = await open(path, 'r');
    await file.sync().finally(() => file.close());
  }
}

/** Drops these folders' files from the page cache, which takes no privileges. */
export async function evict(...folders) {
  await run(['find', ...folders, '-type', 'f', '-exec', 'dd', 'if={}', 'iflag=nocache', 'count=0', 'status=none', ';']);
}
