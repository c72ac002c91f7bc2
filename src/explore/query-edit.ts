/** Edits the query's text for filters, zooms and drill-downs, and keeps the rest of it as it was typed. */

import { wordText } from '../match/clause.js';
import { quote } from '../match/cursor.js';
import { fieldWord } from '../match/parse-clause.js';
import { joinParts, partsOf, topLevelOf } from '../search/browse/query-parts.js';
import type { FoundRow, Outline } from '../search/browse/requests.js';
import { valuesOf } from '../spl/rows/row.js';
import { namesIn, valueIn } from './rows.js';

type Shape = Pick<Outline, 'eventParts' | 'changesFields'>;

export interface FieldValue {
  /** Absent for text that is in no field. */
  readonly field?: string;
  readonly value: string;
}

/** A summary covers only this many of the newest events, unless the user asks for all. */
export const SAMPLE_EVENTS = 20_000;

const TIME_MODIFIER = /(?:^|\s+(?:AND\s+)?)(?:earliest|latest)\s*=\s*\S+/g;

/** The part of the query that produces events, followed by `commands`. */
export function ofEvents(query: string, { eventParts }: Shape, ...commands: string[]): string {
  return joinParts([...partsOf(query).slice(0, eventParts), ...commands]);
}

/** Adds a term that the query's events must match. */
export function withTerm(query: string, shape: Shape, term: string): string {
  const parts = partsOf(query);
  const last = shape.eventParts - 1;
  if (!shape.changesFields && last >= 0 && parts[0] !== '') {
    return joinParts(parts.with(0, parts[0] === '*' ? term : `${parts[0]} ${term}`));
  }
  if (last > 0 && /^search\s/i.test(parts[last])) return joinParts(parts.with(last, `${parts[last]} ${term}`));
  return withCommand(query, shape, `search ${term}`);
}

function withCommand(query: string, { eventParts }: Shape, command: string): string {
  const parts = partsOf(query);
  return joinParts(parts.toSpliced(eventParts || parts.length, 0, command));
}

/** Keeps only the events with the value, or only the others. */
export function withValue(query: string, shape: Shape, { field, value }: FieldValue, keeps: boolean): string {
  const not = keeps ? '' : 'NOT ';
  if (field === undefined) return withTerm(query, shape, not + wordText(value));
  // A search clause cannot express a literal star or a field named `earliest` or `latest`, so those need `where`.
  if (!value.includes('*') && !/^(?:earliest|latest)$/.test(field)) {
    return withTerm(query, shape, `${not}${fieldWord(field)}=${wordText(value)}`);
  }
  const name = `'${field.replace(/['\\]/g, '\\$&')}'`;
  return withCommand(query, shape, `where ${keeps ? '' : `isnull(${name}) OR NOT `}${name}=${quote(value)}`);
}

/** Whether the search clause has time modifiers that `withRange` would replace. */
export function hasRange(query: string): boolean {
  return topLevelOf(partsOf(query)[0]).search(TIME_MODIFIER) >= 0;
}

/** Replaces the time modifiers of the search clause. Undefined if the query has no clause. */
export function withRange(query: string, earliest?: string, latest?: string): string | undefined {
  const [clause, ...commands] = partsOf(query);
  if (clause === '') return undefined;
  let rest = clause;
  for (const { index, 0: found } of [...topLevelOf(clause).matchAll(TIME_MODIFIER)].reverse()) {
    rest = rest.slice(0, index) + rest.slice(index + found.length);
  }
  const modifiers = Object.entries({ earliest, latest }).flatMap(([name, time]) =>
    time ? [`${name}=${wordText(time)}`] : [],
  );
  const words = [rest.trim().replace(/^AND\s+|^\*$/, ''), ...modifiers].filter(Boolean);
  return joinParts([words.join(' ') || '*', ...commands]);
}

/** The columns that identify a table's groups: the fields that its first aggregating command splits by. */
export function groupColumns(query: string, { eventParts }: Shape, columns: readonly string[]): string[] {
  const command = eventParts > 0 ? (partsOf(query)[eventParts] ?? '') : '';
  const list = /^(?:top|rare|table)\s(.*)$/is.exec(command)?.[1] ?? /\s(?:by|over)\s(.*)$/is.exec(command)?.[1] ?? '';
  const names = list.split(/[\s,]+/).map((name) => name.replace(/^["']|["']$/g, ''));
  return columns.filter((name) => name !== '_time' && names.includes(name));
}

/** The values that identify the group of a table's row. */
export function groupValues(query: string, shape: Shape, row: FoundRow): FieldValue[] {
  return groupColumns(query, shape, namesIn([row])).flatMap((field) =>
    valuesOf(valueIn(row, field)).map((value) => ({ field, value })),
  );
}

/** The search for those of the query's events that have all these values. */
export function eventsWith(query: string, shape: Shape, values: readonly FieldValue[]): string {
  return values.reduce(
    (events, value) => withValue(events, { ...shape, eventParts: partsOf(events).length }, value, true),
    ofEvents(query, shape),
  );
}
