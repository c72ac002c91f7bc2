/**
 * Reads many named fields in one pass over an event. A field's own reader goes through the text by itself, so naming
 * every column of a wide table would cost the square of its width.
 *
 * Invariant: each field has the value that its own reader gives.
 */

import type { TableLayout } from '../../event/events.js';
import { COMPUTED_FIELDS } from '../../fields/computed-fields.js';
import type { EventCursor, Value } from '../../fields/event-fields.js';
import { allIndexedFields, DEFAULT_FIELD_NAMES, ownName } from '../../fields/event-fields.js';
import { columnNamed, splitCells } from '../../formats/csv/cells.js';
import { extractAll } from '../../formats/extract.js';
import type { FieldSink } from '../../formats/extractor.js';
import { LONG_PATH_LENGTH } from '../../formats/json/fields.js';
import { removeColours } from '../../terms/decodings.js';

/** Whether a listing of all fields gives this one its right value: it is indexed or extracted, under this name. */
export function isListedField(name: string): boolean {
  const isSupplied = DEFAULT_FIELD_NAMES.includes(name) || COMPUTED_FIELDS.has(name) || name === 'level';
  // A long JSON path may be left out where all fields are listed.
  return !isSupplied && ownName(name) === name && name.length <= LONG_PATH_LENGTH;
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
    allIndexedFields(stream, add);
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
