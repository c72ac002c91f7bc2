/** Chooses the extractors for an event by its text, so that a format is read alike from any source. */

import type { TableLayout } from '../event/events.js';
import { removeColours } from '../terms/decodings.js';
import { accessLog } from './access/fields.js';
import { auth } from './auth/fields.js';
import { allCells, cellReader } from './csv/cells.js';
import type { Extractor, FieldReader, FieldSink, FieldValue } from './extractor.js';
import { requestInLine } from './http-request/fields.js';
import { isJsonObject, json, jsonAfterPrefix, jsonValues } from './json/fields.js';
import { log4j } from './log4j/fields.js';
import { keyValue } from './logfmt/fields.js';
import { syslog } from './syslog/fields.js';

/** `user=bob` within a JSON message is a field too, as it would be in a plain line. */
const pairsInJson: Extractor = {
  all(text, sink) {
    if (!text.includes('=')) return;
    for (const value of jsonValues(text)) keyValue.all(removeColours(value), sink);
  },

  reader(name) {
    const read = keyValue.reader(name);
    if (!read) return undefined;
    const lastWord = name.slice(name.lastIndexOf('_') + 1);
    return (text) => {
      if (!text.includes('=') || !(text.includes(`${lastWord}=`) || text.includes('\\u') || lastWord === ''))
        return undefined;
      for (const value of jsonValues(text)) {
        const found = read(removeColours(value));
        if (found !== undefined) return found;
      }
      return undefined;
    };
  },
};

/** The first to give a name wins. */
const FOR_JSON: readonly Extractor[] = [json, pairsInJson];
const FOR_TEXT: readonly Extractor[] = [accessLog, auth, keyValue, jsonAfterPrefix, syslog, log4j, requestInLine];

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
