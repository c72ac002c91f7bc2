/**
 * Reads many named fields in one pass over an event. A field's own reader goes through the text by itself, so naming
 * every column of a wide table would cost the square of its width.
 *
 * Invariant: each field has the value that its own reader gives.
 */

import { groupBy } from '../base/group-by.js';
import { COMPUTED_FIELDS } from '../events/computed-fields.js';
import { DEFAULT_FIELD_NAMES, type EventCursor, ownName, type Value } from '../events/event-fields.js';
import { extractAll } from '../fields/extract.js';
import type { FieldSink } from '../fields/extractor.js';
import { columnNamed, splitCells, type TableLayout } from '../fields/table.js';
import { removeColours } from '../terms/stages.js';

/** A longer JSON path may be left out where all fields are listed. */
const MAX_LISTED_NAME_LENGTH = 256;

/** Whether the field can only be an indexed one, or come from the text, under that very name. */
export function isListedField(name: string): boolean {
  const isSupplied = DEFAULT_FIELD_NAMES.includes(name) || COMPUTED_FIELDS.has(name) || name === 'level';
  return !isSupplied && ownName(name) === name && name.length <= MAX_LISTED_NAME_LENGTH;
}

/** The names must pass `isListedField`. */
export function listedFieldsReader(names: readonly string[]): (event: EventCursor) => Map<string, Value> {
  const wanted = new Set(names);
  let knownLayout: TableLayout | undefined;
  let columns: (readonly [name: string, column: number])[] = [];
  return ({ stream, text }) => {
    const found = new Map<string, Value>();
    const add: FieldSink = (name, value) => {
      if (wanted.has(name) && !found.has(name)) found.set(name, value);
    };
    for (const [name, pairs] of stream.fields ? groupBy(stream.fields, ([name]) => name) : [])
      add(name, pairs.length > 1 ? pairs.map(([, value]) => value) : pairs[0][1]);
    const { table } = stream;
    if (!table) {
      extractAll(text, undefined, add);
      return found;
    }
    if (table !== knownLayout) [knownLayout, columns] = [table, names.map((name) => [name, columnNamed(name, table)])];
    const cells = splitCells(removeColours(text), table.delimiter);
    for (const [name, column] of columns) if (column >= 0 && cells[column]) add(name, cells[column]);
    return found;
  };
}
