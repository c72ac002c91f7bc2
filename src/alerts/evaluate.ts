/** Runs an alert's search once. Whatever goes wrong becomes a finding, so that it is never taken for calm. */

import { randomUUID } from 'node:crypto';
import { reasonAndRemedy } from '../base/errors.js';
import { type Alert, parseInterval } from '../config/alerts.js';
import type { ArrivalCursor, Searcher, SearchRequest, Summary } from '../search/api.js';
import type { Result } from '../search/options.js';
import { outputValue } from '../search/results/result.js';
import type { Row } from '../spl/rows/row.js';
import type { Finding } from './state.js';

export const MAX_ROWS = 10;
const MAX_COUNTED = 10_000;
const MAX_FIELDS = 50;
const MAX_VALUE_CHARACTERS = 2000;
const MAX_ROW_CHARACTERS = 4000;
const MAX_WARNINGS = 5;
const SEARCH_MILLISECONDS = 600_000;

/** The cursor is absent unless the search was complete. With no cursor to start from, it reads one interval back. */
export async function evaluate(
  alert: Alert,
  searcher: Searcher,
  cursor: ArrivalCursor | undefined,
  signal?: AbortSignal,
): Promise<{ finding: Finding; cursor?: ArrivalCursor }> {
  const at = Date.now();
  const range: Partial<SearchRequest> = alert.window
    ? { earliest: new Date(at - (parseInterval(alert.window) as number)), latest: new Date(at) }
    : { arrivals: cursor ?? { since: at - (parseInterval(alert.every) as number) } };
  const request = {
    query: alert.search,
    limit: MAX_COUNTED,
    looksFurther: true,
    isAlert: true,
    timeoutMilliseconds: SEARCH_MILLISECONDS,
  };
  const rows: Result[] = [];
  const base = { id: randomUUID(), at, rows };
  try {
    const stream = searcher.search({ ...request, ...range }, signal);
    for await (const frame of stream)
      if (frame.kind === 'rows') rows.push(...frame.rows.slice(0, MAX_ROWS - rows.length).map(shortened));
    const { count, hasMore, incompleteness, arrivals, ...summary } = stream.summary() as Summary;
    const warnings = summary.warnings.slice(0, MAX_WARNINGS).map((text) => cut(text, MAX_VALUE_CHARACTERS));
    const found = {
      ...base,
      count,
      hasMore: hasMore || undefined,
      warnings: warnings.length > 0 ? warnings : undefined,
    };
    if (incompleteness) return { finding: failed(found, `${incompleteness.message} ${incompleteness.remedy}`) };
    const fires = (count === 0) === (alert.when === 'no results');
    return { finding: { ...found, status: fires ? 'firing' : 'calm' }, cursor: arrivals };
  } catch (error) {
    signal?.throwIfAborted();
    return { finding: failed({ ...base, count: rows.length }, reasonAndRemedy(error)) };
  }
}

function failed(found: Omit<Finding, 'status'>, error: string): Finding {
  return { ...found, status: 'failed', error: cut(error, MAX_VALUE_CHARACTERS) };
}

/** A notification has to fit a chat message, and to wait in the alert's state. */
function shortened(row: Row): Result {
  let room = MAX_ROW_CHARACTERS;
  const shorten = (text: string): string => {
    const kept = cut(text, Math.max(Math.min(room, MAX_VALUE_CHARACTERS), MAX_FIELDS));
    room -= kept.length;
    return kept;
  };
  return Object.fromEntries(
    [...row].slice(0, MAX_FIELDS).map(([name, value]) => {
      const shown = outputValue(name, value);
      return [shorten(name), typeof shown === 'string' ? shorten(shown) : shown.slice(0, MAX_ROWS).map(shorten)];
    }),
  );
}

export function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
