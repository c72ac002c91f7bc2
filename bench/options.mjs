// The benchmark's command line.

import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { inBench } from './processes.mjs';

const QUERIES = JSON.parse(readFileSync(inBench('queries.json'), 'utf8'));
const QUERY_NAMES = QUERIES.map((query) => query.name);
const USUAL_PARTS = ['ingest', 'one-file', 'gzipped', 'searches', 'print', 'indicators', 'ui', 'server'];
const OTHER_PARTS = ['buckets', 'cold', 'remote', 'cluster'];

export const USAGE = `Usage: npm run bench -- [options]

  --corpus DIR     where the corpus is, or is to be made (default: in the temporary folder)
  --megabytes N    the size of a corpus that has to be made (default: 1024)
  --runs N         runs of each measure, of which the median counts (default: 5)
  --scan           check each answer with --scan too, as is always done on a corpus with no known answers
  --only NAME,...  run only these parts or searches
                     parts: ${USUAL_PARTS.join(', ')} (ingest includes a second run and the size on disk)
                     parts run only by name: buckets (a store of 10,000), cold (an empty page cache; needs GNU dd),
                       remote (the store in S3; needs minio), cluster (its costs; needs Linux, minio and nats-server)
                     searches: ${QUERY_NAMES.join(', ')}

Stores and copies go in the temporary folder (TMPDIR), and take about twice the corpus's size.`;

export function readOptions() {
  const { values } = parseArgs({
    options: {
      corpus: { type: 'string' },
      megabytes: { type: 'string', default: '1024' },
      runs: { type: 'string', default: '5' },
      only: { type: 'string', default: USUAL_PARTS.join() },
      scan: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  const names = values.only.split(',').map((name) => name.trim());
  const unknown = names.find((name) => ![...USUAL_PARTS, ...OTHER_PARTS, ...QUERY_NAMES].includes(name));
  if (unknown !== undefined) throw new Error(`No part or search is called "${unknown}". See --help.`);

  const chosen = QUERIES.filter((query) => names.includes(query.name));
  const parts = new Set(names);
  if (chosen.length > 0 && !OTHER_PARTS.some((part) => parts.has(part))) parts.add('searches');
  const megabytes = wholeNumber(values, 'megabytes');
  return {
    ...values,
    megabytes,
    runs: wholeNumber(values, 'runs'),
    corpus: resolve(values.corpus ?? join(tmpdir(), `logidx-corpus-${megabytes}`)),
    parts,
    queries: chosen.length > 0 ? chosen : QUERIES,
  };
}

function wholeNumber(values, name) {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number, not "${values[name]}".`);
  return Number(values[name]);
}
