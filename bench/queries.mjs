// Reads a file of searches, such as queries.json.

import { readFileSync } from 'node:fs';

export const QUERY_FILE_HELP = `A query file is a JSON list of searches. Each has these keys:

  name, search     its name in the report and in --only, and its SPL
  peer             the command to compare it with, as a list of words, which is run in the corpus's folder
  maxRatio         the most that its time should be of the peer's (optional)
  rows, first      its answer: the number of rows, and some fields of the first (optional)
  corpusBytes      the size of the corpus that this answer is for (default: that of the default corpus)

A search with no "rows" must give one row, whose "n" is the sum of the numbers that its peer prints, one to a line.
A search whose answer is for another corpus, or whose peer is not on PATH, is checked against --scan.`;

export function readQueries(path) {
  let queries;
  try {
    queries = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new Error(`The query file ${path} cannot be read: ${error.message}`);
  }
  if (!Array.isArray(queries)) throw new Error(`${path} is not a list of searches. See --help.`);
  const bad = queries.findIndex((query) => !isQuery(query));
  if (bad >= 0) throw new Error(`Search ${bad + 1} of ${path} needs a name, a search and a peer. See --help.`);
  return queries;
}

function isQuery(query) {
  const { name, search, peer } = query ?? {};
  return Array.isArray(peer) && peer.length > 0 && [name, search, ...peer].every((text) => typeof text === 'string');
}
