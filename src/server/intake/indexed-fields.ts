/** Flattens the indexed fields that come with an event (HEC's `fields`) into pairs that the lexicon can hold. */

import { MAX_JSON_DEPTH } from '../../formats/json/fields.js';
import { foldCase } from '../../terms/tokenizer.js';
import { MAX_EVENT_FIELDS, MAX_FIELD_LENGTH } from '../limits.js';
import { type Alteration, cutName, EXTRA_FIELDS, MAX_FIELD_BYTES, UNNAMED_FIELD } from './sanitize.js';

export type Field = [name: string, value: string];

/** A nested value is named by its path, as in an event's own JSON: `a.b`, and `a{}.b` within an array. */
export function fieldsFrom(given: unknown, altered: Set<Alteration>): Field[] {
  const fields: Field[] = [];
  let extra = '';
  const add = (path: string, value: string): void => {
    if (path === '' || path.includes('\0')) altered.add('field_name');
    const name = path.replaceAll('\0', '_') || UNNAMED_FIELD;
    if (fields.length < MAX_EVENT_FIELDS) fields.push(fitField(name, value, altered));
    else extra += ` ${name}=${JSON.stringify(value)}`;
  };
  const visit = (wholePath: string, value: unknown, depth: number): void => {
    if (value === null || value === undefined || extra.length > MAX_FIELD_BYTES) return;
    // Cutting the path here stops every nested value from copying the whole of a long one.
    const path = cutName(wholePath, altered);
    if (typeof value !== 'object') add(path, String(value));
    else if (depth > MAX_JSON_DEPTH) altered.add('deep_field');
    else if (Array.isArray(value))
      for (const item of value) visit(isNested(item) ? `${path}{}` : path, item, depth + 1);
    else for (const [name, item] of Object.entries(value)) visit(`${path}.${name}`, item, depth + 1);
  };

  if (isNested(given) && !Array.isArray(given)) for (const [name, item] of Object.entries(given)) visit(name, item, 1);
  else if (given !== '') visit('fields', given, 1);
  if (extra !== '') {
    altered.add('many_fields');
    fields.push(fitField(EXTRA_FIELDS, extra.slice(1), altered));
  }
  return fields;
}

/** Truncates the value so that the field fits in a key of the lexicon. */
export function fitField(name: string, value: string, altered: Set<Alteration>): Field {
  if (name.length + value.length <= MAX_FIELD_LENGTH) return [name, value];
  const capacity = MAX_FIELD_BYTES - Buffer.byteLength(name);
  let kept = truncate(value, capacity);
  // The key is stored in lower case, in which a few letters take more bytes.
  const growth = Buffer.byteLength(foldCase(kept)) - capacity;
  if (growth > 0) kept = truncate(kept, capacity - growth);
  if (kept.length < value.length) altered.add('long_field');
  return [name, kept];
}

function truncate(text: string, bytes: number): string {
  const start = Buffer.allocUnsafe(bytes);
  return start.toString('utf8', 0, start.write(text));
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
