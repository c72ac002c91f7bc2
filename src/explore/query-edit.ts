/** Edits the query's text for filters, zooms and drill-downs, and keeps the rest of it as it was typed. */

import { wordText } from '../match/clause.js';
import { quote } from '../match/cursor.js';
import { fieldWord } from '../match/parse-clause.js';
import { joinParts, partsOf, topLevelOf } from '../search/browse/query-parts.js';
import type { Outline } from '../search/browse/requests.js';

type Shape = Pick<Outline, 'eventParts' | 'changesFields'>;

export interface FieldValue {
  /** Absent for text that is in no field. */
  readonly field?: string;
  readonly value: string;
}

/** A summary covers only this many of the newest events, unless the user asks for all. */
export const SAMPLE_EVENTS = 20_000;

const TIME_MODIFIER = /(?:^|\s+(?:AND\s+)?)(?:earliest|latest)\s*=\s*[^\s,]+/g;
const COMMENT = /```[\s\S]*?```/g;
const ENDS_IN_OPERATOR = /(?:^|[\s,")\]])(?:OR|NOT)\s*$/;
const STARTS_WITH_OR = /^\s*OR(?=[\s("[]|$)/;
/** A clause reads a star as a wildcard, and an address with a prefix length as a subnet. */
const PATTERN = /\*|^[\da-f]*[:.][\da-f:.]*\/\d+$/i;
/** No two values of these differ only in case. */
const CASELESS_FIELDS = ['index', '_level'];

/** Takes a query's events to be those that it lists, after any `head` or `dedup`. */
export function asListed(outline: Shape & Pick<Outline, 'listedParts'>): Shape {
  return outline.listedParts > outline.eventParts ? { eventParts: outline.listedParts, changesFields: true } : outline;
}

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

/** Keeps only the events with exactly the value, or only the others. */
export function withValue(query: string, shape: Shape, { field, value }: FieldValue, keeps: boolean): string {
  const not = keeps ? '' : 'NOT ';
  if (field === undefined) return withTerm(query, shape, not + wordText(value));
  // A search clause cannot express a literal pattern or a field named `earliest` or `latest`, so those need `where`.
  if (!PATTERN.test(value) && !/^(?:earliest|latest)$/.test(field)) {
    const hasCase = value.toLowerCase() !== value.toUpperCase() && !CASELESS_FIELDS.includes(field);
    const word = hasCase ? `CASE(${wordText(value)})` : wordText(value);
    return withTerm(query, shape, `${not}${fieldWord(field)}=${word}`);
  }
  const name = `'${field.replace(/['\\]/g, '\\$&')}'`;
  return withCommand(query, shape, `where ${keeps ? '' : `isnull(${name}) OR NOT `}${name}=${quote(value)}`);
}

/** The time modifiers that can be taken out of a clause. Without one beside OR or NOT, the rest would change meaning. */
function looseModifiers(clause: string): RegExpExecArray[] {
  return [...topLevelOf(clause).matchAll(TIME_MODIFIER)].filter(({ index, 0: found }) => {
    const sides = [clause.slice(0, index), clause.slice(index + found.length)];
    const [before, after] = sides.map((text) => text.replace(COMMENT, ' '));
    return !ENDS_IN_OPERATOR.test(before) && !STARTS_WITH_OR.test(after);
  });
}

/** Whether the search clause has time modifiers that `withRange` would replace. */
export function hasRange(query: string): boolean {
  return looseModifiers(partsOf(query)[0]).length > 0;
}

/** Whether it has any that `withRange` would leave: beside OR or NOT, in brackets, in a macro or in a saved search. */
export function hasBoundRange(query: string, { modifiers }: Pick<Outline, 'modifiers'>): boolean {
  return modifiers > looseModifiers(partsOf(query)[0]).length;
}

/** Replaces the time modifiers of the search clause. Undefined if the query has no clause. */
export function withRange(query: string, earliest?: string, latest?: string): string | undefined {
  const [clause, ...commands] = partsOf(query);
  if (clause === '') return undefined;
  let rest = clause;
  for (const { index, 0: found } of looseModifiers(clause).reverse()) {
    rest = rest.slice(0, index) + rest.slice(index + found.length);
  }
  const modifiers = Object.entries({ earliest, latest }).flatMap(([name, time]) =>
    time ? [`${name}=${wordText(time)}`] : [],
  );
  const words = [rest.trim().replace(/^AND\s+|^\*$/, ''), ...modifiers].filter(Boolean);
  return joinParts([words.join(' ') || '*', ...commands]);
}

/** Commands take a star in a name for a wildcard. */
export const canGroupBy = (field: string): boolean => !field.includes('*');

/** Completes a command that ends in the field to group by. A result that would have the field's name gets another. */
export function groupedBy(command: string, field: string): string {
  const name = /^(?!by$)[a-z_][\w.-]*$/i.test(field) ? field : quote(field);
  const clashes = /^(?:top|rare)\b/.test(command) && (field === 'count' || field === 'percent');
  return `${command} ${clashes ? `${field}field=event_${field} ` : ''}${name}`;
}

/** The search for those of the query's events that have all these values. */
export function eventsWith(query: string, shape: Shape, values: readonly FieldValue[]): string {
  return values.reduce(
    (events, value) => withValue(events, { ...shape, eventParts: partsOf(events).length }, value, true),
    ofEvents(query, shape),
  );
}
