// Measures ingest in each form of the corpus, a second run over the same files, and the size of the store.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { asGzippedFiles, asOneFile, bytesIn, flush, gzipBaseline, preload } from './corpus.mjs';
import { interleaved, logidx, run, watched } from './processes.mjs';
import { count, memory, progress, ratio, size, table, versus } from './report.mjs';

const TARGET = { ingest: 1.3, oneFile: 1.3, gzipped: 1.3, unchanged: 0.1, disk: 0.15 };

export const ingestInto = (store, path) => run(watched(logidx(store, 'ingest', path)));

export function ingestAfresh(store, path) {
  rmSync(store, { recursive: true, force: true });
  preload(path);
  return ingestInto(store, path);
}

export async function bucketsOf(store) {
  const { stdout } = await run(logidx(store, 'buckets', '--format', 'json'));
  const buckets = stdout.trim().split('\n').map(JSON.parse);
  const total = (name) => buckets.reduce((sum, bucket) => sum + bucket[name], 0);
  const middle = buckets[buckets.length >> 1].earliest;
  return { count: buckets.length, middle, events: total('events'), rawBytes: total('rawBytes') };
}

/** Leaves the corpus ingested in `store`. */
export async function measureIngest({ corpus, scratch, store, parts, runs }) {
  const plain = { name: 'Ingest', path: corpus.folder, store, target: TARGET.ingest, isRepeated: true };
  const forms = [plain];
  if (parts.has('one-file')) {
    const path = await asOneFile(corpus, scratch);
    forms.push({ name: 'As one file', path, store: join(scratch, 'one-file-store'), target: TARGET.oneFile });
  }
  if (parts.has('gzipped')) {
    const path = await asGzippedFiles(corpus, scratch);
    forms.push({
      name: 'As gzipped files',
      path,
      store: join(scratch, 'gzipped-store'),
      target: TARGET.gzipped,
      isRepeated: true,
    });
  }
  await flush(scratch);

  progress('Timing ingest');
  const actions = forms.map((form) => () => ingestAfresh(form.store, form.path));
  const [baseline, ...firsts] = await interleaved(runs, [() => gzipBaseline(corpus, scratch), ...actions]);
  const row = table('Ingest', [
    'Measure',
    'Against',
    'logidx',
    'Other',
    'Ratio',
    'Target',
    'Met',
    'Peak memory',
    'Events',
  ]);
  const { events: plainEvents } = await bucketsOf(store);
  for (const [i, form] of forms.entries()) {
    const { events } = await bucketsOf(form.store);
    const [against, other] =
      form.name !== 'As gzipped files' ? ['`gzip -1`, two processes', baseline] : ['Ingest', firsts[0]];
    row(form.name, against, ...versus(firsts[i], other, form.target), memory(firsts[i]), count(events));
    // A single file of several formats may rightly be split into different events.
    if (!form.isRepeated) continue;

    const [again] = await interleaved(runs, [() => ingestInto(form.store, form.path)]);
    const { events: eventsAfter } = await bucketsOf(form.store);
    row(
      `${form.name}, again`,
      'The first run',
      ...versus(again, firsts[i], TARGET.unchanged),
      memory(again),
      count(eventsAfter),
    );
    if (events !== plainEvents || eventsAfter !== plainEvents)
      throw new Error(`${form.name}: the count of events differs.`);
  }
  const stored = bytesIn(store);
  row('Size on disk', 'The logs', size(stored), size(corpus.bytes), ...ratio(stored / corpus.bytes, TARGET.disk));
}
