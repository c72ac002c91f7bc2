// The benchmark's command line.

import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { inBench } from './processes.mjs';
import { QUERY_FILE_HELP, readQueries } from './queries.mjs';

const USUAL_PARTS = ['ingest', 'one-file', 'gzipped', 'searches', 'print', 'indicators', 'ui', 'server'];
const OTHER_PARTS = ['in-files', 'buckets', 'catalog', 'cold', 'remote', 'cluster', 'protocols'];

export const usageFor = (queries) => `Usage: npm run bench -- [options]

  --corpus DIR     any folder of logs; if it is missing or empty, a corpus is made there (default: in the temporary folder)
  --queries FILE   the searches to time (default: bench/queries.json, which suits the corpus that is made)
  --megabytes N    the size of a corpus that has to be made (default: 1024)
  --runs N         runs of each measure, of which the median counts (default: 5)
  --scan           check each answer with --scan too
  --only NAME,...  run only these parts or searches
                     parts: ${USUAL_PARTS.join(', ')} (ingest includes a second run and the size on disk)
                     parts run only by name: in-files (search --in), buckets (a store of 10,000),
                       catalog (10 million buckets, simulated; needs minio and nats-server),
                       cold (an empty page cache; needs GNU dd), remote (the store in S3; needs minio),
                       cluster (its costs; needs Linux, minio and nats-server), protocols (OTLP and Loki beside HEC)
                     searches: ${queries.map(({ name }) => name).join(', ')}

${QUERY_FILE_HELP}

Stores and copies go in the temporary folder (TMPDIR), and take about twice the corpus's size.`;

export function readOptions() {
  const { values } = parseArgs({
    options: {
      corpus: { type: 'string' },
      queries: { type: 'string', default: inBench('queries.json') },
      megabytes: { type: 'string', default: '1024' },
      runs: { type: 'string', default: '5' },
      only: { type: 'string', default: USUAL_PARTS.join() },
      scan: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  const queries = readQueries(values.queries);
  const names = values.only.split(',').map((name) => name.trim());
  const unknown = names.find(
    (name) => ![...USUAL_PARTS, ...OTHER_PARTS, ...queries.map((query) => query.name)].includes(name),
  );
  if (unknown !== undefined) throw new Error(`No part or search is called "${unknown}". See --help.`);

  const chosen = queries.filter((query) => names.includes(query.name));
  const parts = new Set(names);
  if (chosen.length > 0 && !OTHER_PARTS.some((part) => parts.has(part))) parts.add('searches');
  const megabytes = wholeNumber(values, 'megabytes');
  return {
    ...values,
    megabytes,
    runs: wholeNumber(values, 'runs'),
    corpus: resolve(values.corpus ?? join(tmpdir(), `logidx-corpus-${megabytes}`)),
    parts,
    queries: chosen.length > 0 ? chosen : queries,
  };
}

function wholeNumber(values, name) {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number, not "${values[name]}".`);
  return Number(values[name]);
}
