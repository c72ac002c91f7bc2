// Checks a search's answer before it is timed.

import { DEFAULT_BYTES } from './corpus.mjs';
import { isOnPath, run, watched } from './processes.mjs';

/** The exit codes to accept. Both logidx and ripgrep exit with 1 when they find nothing. */
export const FOUND_OR_NOT = [0, 1];

export const runPeer = ({ peer }, corpus) =>
  run(peer, { cwd: corpus.folder, codes: peer[0] === 'duckdb' ? [0] : FOUND_OR_NOT });

/** Throws if the query's answer is wrong. Returns the peak memory of the indexed search. */
export async function checkAnswer(query, command, { corpus, scan }) {
  const search = (...flags) => run(watched([...command, '--format', 'json', ...flags]), { codes: FOUND_OR_NOT });
  const indexed = await search();
  const answer = await answerOf(query, corpus);
  if (answer) compare(answer, linesOf(indexed.stdout).map(JSON.parse));
  if ((scan || !answer) && (await search('--scan')).stdout !== indexed.stdout) {
    throw new Error('--scan gives other rows');
  }
  return { peakBytes: indexed.peakBytes };
}

const linesOf = (text) => text.split('\n').filter(Boolean);

/** The stored answer, or else the peer's. It is undefined if there is none for this corpus. */
async function answerOf(query, corpus) {
  if (query.rows !== undefined) return corpus.bytes === (query.corpusBytes ?? DEFAULT_BYTES) ? query : undefined;
  if (!isOnPath(query.peer[0])) return undefined;
  const lines = linesOf((await runPeer(query, corpus)).stdout);
  const odd = lines.find((line) => Number.isNaN(Number(line)));
  if (odd !== undefined) throw new Error(`its peer printed "${odd.slice(0, 40)}", which is not a number`);
  return { rows: 1, first: { n: lines.reduce((sum, line) => sum + Number(line), 0) } };
}

function compare(answer, rows) {
  if (rows.length !== answer.rows) throw new Error(`${rows.length} rows, not ${answer.rows}`);
  for (const [field, value] of Object.entries(answer.first ?? {})) {
    if (rows[0][field] !== String(value)) throw new Error(`${field} is ${rows[0][field]}, not ${value}`);
  }
}
