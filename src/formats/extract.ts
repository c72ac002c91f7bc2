/** Chooses the extractors for an event by its text, so that a format is read alike from any source. */

import type { TableLayout } from '../event/events.js';
import { removeColours } from '../terms/decodings.js';
import { allCells, cellReader } from './csv/cells.js';
import type { Extractor, FieldReader, FieldSink, FieldValue } from './extractor.js';
import { isJsonObject } from './json/fields.js';
import { FORMATS } from './registry.js';

const FOR_JSON = FORMATS.flatMap(({ jsonFields }) => jsonFields ?? []);
const FOR_TEXT = (['fields', 'fallbackFields'] as const).flatMap((kind) =>
  FORMATS.flatMap((format) => format[kind] ?? []),
);

export function extractAll(raw: string, table: TableLayout | undefined, sink: FieldSink): void {
  const text = removeColours(raw);
  if (table) allCells(text, table, sink);
  else for (const extractor of isJsonObject(text) ? FOR_JSON : FOR_TEXT) extractor.all(text, sink);
}

export function extractOne(name: string): (raw: string, table: TableLayout | undefined) => FieldValue | undefined {
  const readersOf = (extractors: readonly Extractor[]): FieldReader[] =>
    extractors.flatMap((extractor) => extractor.reader(name) ?? []);
  const readCell = cellReader(name);
  const forJson = readersOf(FOR_JSON);
  const forText = readersOf(FOR_TEXT);
  return (raw, table) => {
    const text = removeColours(raw);
    if (table) return readCell(text, table);
    for (const read of isJsonObject(text) ? forJson : forText) {
      const value = read(text);
      if (value !== undefined) return value;
    }
    return undefined;
  };
}
