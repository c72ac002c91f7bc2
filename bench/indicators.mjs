// Measures a search for a list of addresses (indicators), beside ripgrep's search for the same fixed words.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FOUND_OR_NOT } from './answers.mjs';
import { interleaved, isOnPath, logidx, run, watched } from './processes.mjs';
import { list, seeded } from './random.mjs';
import { count, memory, table, versus } from './report.mjs';

const ADDRESSES = 10_000;
/** How many of the addresses are in the corpus. Most of a real list is in nobody's logs. */
const PRESENT = 100;
const TARGET = 1;

export async function measureIndicators({ corpus, scratch, store, runs }) {
  const columns = ['Addresses', 'Events found', 'logidx', 'rg -wFf', 'Ratio', 'Target', 'Met', 'Peak memory'];
  const row = table('Searching for a list of addresses', columns);
  if (!isOnPath('rg')) return row(count(ADDRESSES), '', '', 'not on PATH');
  const clients = await clientsIn(store);
  if (clients.length === 0) return row(count(ADDRESSES), 'skipped: the corpus has no clientip field');
  const file = join(scratch, 'addresses.txt');
  writeFileSync(file, `${addressesWith(clients).join('\n')}\n`);
  const [ours, theirs] = [
    watched(logidx(store, 'search', '--terms-from', file)),
    ['rg', '--no-filename', '-wFf', file, '.'],
  ].map((command) => () => run(command, { cwd: corpus.folder, codes: FOUND_OR_NOT }));

  // Checking the answer also fills the page cache for both programs.
  const [found, expected] = [await ours(), await theirs()].map(({ stdout }) =>
    stdout.split('\n').filter(Boolean).sort(),
  );
  if (found.length === 0 || found.join('\n') !== expected.join('\n')) {
    process.exitCode = 1;
    return row(count(ADDRESSES), `**failed: ${count(found.length)} lines, and rg has ${count(expected.length)}**`);
  }
  const times = await interleaved(runs, [ours, theirs]);
  row(count(ADDRESSES), count(found.length), ...versus(...times, TARGET), memory(times[0]));
}

async function clientsIn(store) {
  const search = 'clientip=* | stats count BY clientip | table clientip';
  const { stdout } = await run(logidx(store, 'search', search), { codes: FOUND_OR_NOT });
  return stdout.trim().split('\n').slice(1);
}

/** Random addresses, and some that are sampled evenly from the corpus's clients, however busy each one is. */
function addressesWith(clients) {
  const addresses = new Set(list(PRESENT, (i) => clients[Math.floor((i * clients.length) / PRESENT)]));
  const { below } = seeded(1);
  while (addresses.size < ADDRESSES) addresses.add([1 + below(223), ...list(3, () => below(256))].join('.'));
  return [...addresses];
}
