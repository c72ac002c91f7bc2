// Checks a search's answer before it is timed.

import { logidx, run, watched } from './processes.mjs';

/** The exit codes to accept. Both logidx and ripgrep exit with 1 when they find nothing. */
export const FOUND_OR_NOT = [0, 1];

/** Throws if the query's answer is wrong. Returns the peak memory of the indexed search. */
export async function checkAnswer(query, store, { corpus, scan }) {
  const search = (...flags) =>
    run(watched(logidx(store, 'search', query.search, '--format', 'json', ...flags)), { codes: FOUND_OR_NOT });
  const indexed = await search();
  if (corpus.hasKnownAnswers) compare(query, indexed.stdout.split('\n').filter(Boolean).map(JSON.parse));
  if ((scan || !corpus.hasKnownAnswers) && (await search('--scan')).stdout !== indexed.stdout) {
    throw new Error('--scan gives other rows');
  }
  return { peakBytes: indexed.peakBytes };
}

function compare(query, rows) {
  if (rows.length !== query.rows) throw new Error(`${rows.length} rows, not ${query.rows}`);
  for (const [field, value] of Object.entries(query.first ?? {})) {
    if (rows[0][field] !== String(value)) throw new Error(`${field} is ${rows[0][field]}, not ${value}`);
  }
}
