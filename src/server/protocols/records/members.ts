/**
 * Writes records and labels as JSON text. Building the text directly keeps 64-bit integers exact, and keeps the order
 * and the repeats of keys.
 */

import { formatCount } from '../../../base/text.js';
import { MAX_JSON_DEPTH } from '../../../formats/json/fields.js';
import { HttpError } from '../../http-error.js';
import { MAX_RECORD_VALUES } from '../../limits.js';

/** The members of a JSON object, each after a comma, as in `,"a":1,"b":2`. So two lists are joined with `+`. */
export type Members = string;

const NEEDS_ESCAPE = /["\\\0-\x1f\ud800-\udfff]/;

/** The same as `JSON.stringify`, with a fast path for the usual text that has nothing to escape. */
export function quoted(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

export function member(key: string, json: string): Members {
  return `,${quoted(key)}:${json}`;
}

export function objectOf(members: Members): string {
  return `{${members.slice(1)}}`;
}

/** Input that cannot be read. Within a record it costs only that record, and elsewhere the request. */
export class Malformed extends HttpError {
  constructor(message: string, remedy: string) {
    super(400, message, remedy);
  }
}

export function tooDeep(): Malformed {
  return new Malformed(`Values are nested over ${MAX_JSON_DEPTH} deep.`, 'Send them as text.');
}

export function tooManyValues(): Malformed {
  return new Malformed(`There are over ${formatCount(MAX_RECORD_VALUES)} values in one record.`, 'Send them as text.');
}

/** Bounds the memory and the stack that one record, or one set of labels, can take, and notes the keys at its top. */
export class ValueCounter {
  readonly topKeys: string[] = [];
  private count = 0;

  add(depth = 0): void {
    if (depth > MAX_JSON_DEPTH) throw tooDeep();
    if (++this.count > MAX_RECORD_VALUES) throw tooManyValues();
  }

  member(key: string, json: string, depth = 1): Members {
    if (depth === 1) this.topKeys.push(key);
    return member(key, json);
  }
}
