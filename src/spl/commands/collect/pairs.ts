/**
 * Writes fields as the `key=value` text of an event.
 *
 * Invariant: a search of the event gets each field back as it was, and no value gives another field. The real formats
 * read the text to check that. What text cannot say, such as a multivalue, is stored as an indexed field too, which
 * outranks the text.
 */

import type { FieldValue } from '../../../formats/layer.js';
import { isLevelKey } from '../../../formats/level/names.js';
import { ParsedEvent } from '../../../formats/parsed-event.js';
import type { SourceFormats } from '../../../formats/source-formats.js';
import { quote } from '../../../match/cursor.js';
import { type Value, valuesOf } from '../../rows/row.js';

export type Field = readonly [name: string, value: Value];
export type IndexedField = readonly [name: string, value: string];

/** A name that a search would not clean. */
const PLAIN_NAME = /^[A-Za-z]\w*$/;
const BARE_VALUE = /^[+-]?\d[\d.]*$/;

/** `head` and `tail` go around the pairs. They are the user's own, so they may give fields. */
export function pairsEvent(
  fields: readonly Field[],
  { head, tail }: { readonly head: string; readonly tail: string },
  formats: SourceFormats,
): { text: string; indexed: IndexedField[] } {
  const textOf = (pairs: readonly string[]): string => [head, ...pairs, tail].filter(Boolean).join(', ');
  const allowed = new Set([...fields.map(([name]) => name), ...fieldsIn(tail, formats).keys()]);
  const hasLevel = [...allowed].some((name) => isLevelKey(name));
  const isClean = (text: string, read: ReadonlyMap<string, FieldValue>): boolean =>
    [...read.keys()].every((name) => allowed.has(name)) &&
    (hasLevel || new ParsedEvent(text, formats).level() === undefined);

  let text = textOf(fields.map((field) => pairOf(field)));
  let read = fieldsIn(text, formats);
  if (!isClean(text, read)) {
    const isHarmless = (pair: string): boolean => isClean(textOf([pair]), fieldsIn(textOf([pair]), formats));
    text = textOf(fields.map((field) => (isHarmless(pairOf(field)) ? pairOf(field) : pairOf(field, defused))));
    read = fieldsIn(text, formats);
  }
  if (!isClean(text, read)) {
    // Several values can do together what none does alone.
    text = textOf(fields.map((field) => pairOf(field, defused)));
    read = fieldsIn(text, formats);
  }
  return { text, indexed: unlike(read, fields) };
}

export function fieldsIn(text: string, formats: SourceFormats): Map<string, FieldValue> {
  const fields = new Map<string, FieldValue>();
  if (text !== '') new ParsedEvent(text, formats).all((name, value) => fields.has(name) || fields.set(name, value));
  return fields;
}

/** The fields that a text does not give as they are, as indexed fields. */
export function unlike(read: ReadonlyMap<string, FieldValue>, fields: readonly Field[]): IndexedField[] {
  return fields.flatMap(([name, value]) => {
    const [values, found] = [valuesOf(value), valuesOf(read.get(name))];
    const isSame = values.length === found.length && values.every((text, i) => text === found[i]);
    return isSame ? [] : values.map((text): IndexedField => [name, text]);
  });
}

function pairOf([name, value]: Field, change = (text: string): string => text): string {
  const key = PLAIN_NAME.test(name) ? name : quote(change(name));
  return valuesOf(value)
    .map((text) => `${key}=${BARE_VALUE.test(text) ? text : quote(change(text))}`)
    .join(', ');
}

/** Keeps the words, by which the event is still found, and nothing that a format could read. */
function defused(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N}.-]+/gu, '_');
}
