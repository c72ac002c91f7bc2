// Measures the searches of a query file beside their peers, and the printing of every event beside zcat.

import { join } from 'node:path';
import { checkAnswer, FOUND_OR_NOT, runPeer } from './answers.mjs';
import { asGzippedFiles, evict, filesIn, flush } from './corpus.mjs';
import { bucketsOf } from './ingest.mjs';
import { inBench, interleaved, isOnPath, logidx, run, watched } from './processes.mjs';
import { count, memory, progress, table, time, versus } from './report.mjs';

const MANY_BUCKETS = 10_000;
const MANY_BUCKETS_TARGETS = { hour: 1.3, absent: 2 };
const PRINT_TARGET = 1;
const RARE_IN_FILES_TARGET = 3;
/** From this size on, the searches that the index answers should leave ripgrep far behind. */
const LARGE_BYTES = 10 * 2 ** 30;
const SPEED_UP_WHEN_LARGE = { absent: 15, id: 15, address: 15, newest: 15, day: 15, count: 8, chart: 8, user: 8 };

export function measureSearches(bench) {
  const speedUps = bench.corpus.bytes >= LARGE_BYTES ? SPEED_UP_WHEN_LARGE : {};
  const targetOf = ({ name, maxRatio }) => (speedUps[name] ? 1 / speedUps[name] : maxRatio);
  return searchTable('Searches', bench, { targetOf });
}

export function measureInFiles(bench) {
  const queries = bench.queries.filter(({ search, peer }) => peer[0] === 'rg' && !search.startsWith('* '));
  const targetOf = ({ search }) => (/[ *]/.test(search) ? undefined : RARE_IN_FILES_TARGET);
  const flags = ['--in', bench.corpus.folder];
  return searchTable('Searches with no store', { ...bench, queries }, { targetOf, flags });
}

export async function measureCold(bench) {
  await flush(bench.store);
  await flush(bench.corpus.folder);
  const prepare = () => evict(bench.store, bench.corpus.folder);
  await searchTable('Searches with a cold page cache', bench, { prepare });
}

export async function measureManyBuckets(bench) {
  const { corpus, scratch } = bench;
  const store = join(scratch, 'many-buckets-store');
  const bucketBytes = String(Math.floor(corpus.bytes / MANY_BUCKETS));
  progress('Making a store of small buckets');
  const made = await run(
    watched([process.execPath, inBench('ingest-small-buckets.mjs'), store, corpus.folder, bucketBytes]),
  );
  const [many, usual] = await Promise.all([store, bench.store].map(bucketsOf));
  const titles = [many, usual].map((buckets) => `${count(buckets.count)} buckets`);
  const row = table('Searches in many buckets', ['Search', ...titles, 'Ratio', 'Target', 'Met']);
  const middle = Math.floor(Date.parse(usual.middle) / 1000);
  const hour = { name: 'hour', search: `error earliest=${middle} latest=${middle + 3600} | stats count` };
  for (const { name, search } of [hour, ...bench.queries]) {
    const actions = [store, bench.store].map(
      (each) => () => run(logidx(each, 'search', search), { codes: FOUND_OR_NOT }),
    );
    const answers = [await actions[0](), await actions[1]()].map(({ stdout }) => stdout);
    if (answers[0] !== answers[1]) throw new Error(`The two stores give different answers to ${search}.`);
    row(name, ...versus(...(await interleaved(bench.runs, actions)), MANY_BUCKETS_TARGETS[name]));
  }
  console.log(`\nIngest took ${time(made)}, in ${memory(made)}.`);
}

async function searchTable(title, bench, { targetOf, prepare, flags = [] }) {
  const { corpus, store, runs } = bench;
  const row = table(title, ['Search', 'Peer', 'logidx', 'Its peer', 'Ratio', 'Target', 'Met', 'Peak memory']);
  const prepared = (action) => async () => {
    await prepare?.();
    return action();
  };
  for (const query of bench.queries) {
    const { name, search, peer } = query;
    try {
      const command = logidx(store, 'search', search, ...flags);
      const peak = memory(await checkAnswer(query, command, bench));
      const runOurs = () => run(command, { cwd: corpus.folder, codes: FOUND_OR_NOT });
      const actions = [runOurs, ...(isOnPath(peer[0]) ? [() => runPeer(query, corpus)] : [])].map(prepared);
      // Checking the answer has put the store in the page cache, and this does the same for the peer's files.
      if (!prepare) await actions[1]?.();
      const [ours, theirs] = await interleaved(runs, actions);
      const cells = theirs ? versus(ours, theirs, targetOf?.(query)) : [time(ours), 'not on PATH', '', '', ''];
      row(name, peer[0], ...cells, peak);
    } catch (error) {
      row(name, peer[0], `**failed: ${error.message.split('\n')[0]}**`);
      process.exitCode = 1;
    }
  }
}

export async function measurePrinting({ corpus, scratch, store, runs }) {
  const packed = filesIn(await asGzippedFiles(corpus, scratch)).map(({ path }) => path);
  // The events lack any blank lines and carriage returns that the files have.
  const { rawBytes } = await bucketsOf(store);
  const printed = (command, bytes) => async () => {
    const result = await run(['sh', '-c', '"$@" | wc -c', 'sh', ...command]);
    if (Number(result.stdout) === bytes) return result;
    throw new Error(`${command[0]} printed ${count(Number(result.stdout))} bytes, not ${count(bytes)}.`);
  };
  const [ours, theirs] = await interleaved(runs, [
    printed(watched(logidx(store, 'search', '*')), corpus.isDefault ? corpus.bytes : rawBytes),
    printed(['gzip', '-dc', ...packed], corpus.bytes),
  ]);
  const row = table('Printing every event to a pipe', ['logidx', 'zcat', 'Ratio', 'Target', 'Met', 'Peak memory']);
  row(...versus(ours, theirs, PRINT_TARGET), memory(ours));
}
