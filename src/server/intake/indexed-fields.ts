/** Turns whatever an envelope has in `fields` into pairs that the lexicon can hold. */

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
    if (fields.length < MAX_EVENT_FIELDS) fields.push(fitted(name, value, altered));
    else extra += ` ${name}=${JSON.stringify(value)}`;
  };
  const visit = (wholePath: string, value: unknown, depth: number): void => {
    if (value === null || value === undefined || extra.length > MAX_FIELD_BYTES) return;
    // Each value below would otherwise copy all of a long path.
    const path = cutName(wholePath, altered);
    if (typeof value !== 'object') add(path, String(value));
    else if (depth > MAX_JSON_DEPTH) altered.add('deep_field');
    else if (Array.isArray(value)) for (const one of value) visit(isNested(one) ? `${path}{}` : path, one, depth + 1);
    else for (const [name, one] of Object.entries(value)) visit(`${path}.${name}`, one, depth + 1);
  };

  if (isNested(given) && !Array.isArray(given)) for (const [name, one] of Object.entries(given)) visit(name, one, 1);
  else if (given !== '') visit('fields', given, 1);
  if (extra !== '') {
    altered.add('many_fields');
    fields.push(fitted(EXTRA_FIELDS, extra.slice(1), altered));
  }
  return fields;
}

/** The field, with as much of its value as a key of the lexicon has room for. */
export function fitted(name: string, value: string, altered: Set<Alteration>): Field {
  if (name.length + value.length <= MAX_FIELD_LENGTH) return [name, value];
  const room = MAX_FIELD_BYTES - Buffer.byteLength(name);
  let kept = startOf(value, room);
  // The key is in lower case, in which a few letters take more bytes.
  const growth = Buffer.byteLength(foldCase(kept)) - room;
  if (growth > 0) kept = startOf(kept, room - growth);
  if (kept.length < value.length) altered.add('long_field');
  return [name, kept];
}

function startOf(text: string, bytes: number): string {
  const start = Buffer.allocUnsafe(bytes);
  return start.toString('utf8', 0, start.write(text));
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
