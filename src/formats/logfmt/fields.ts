/**
 * The fields that `key=value` pairs give. A text's own pairs outrank its foreign ones, which are in a URL or a quoted
 * string: a visitor who asks for `/?status=500` must not change a line's `status=200`.
 */

import type { FieldSink, Fields } from '../layer.js';
import { Pairs } from './pairs.js';

/** What happened to a request, and who made it. A pair that a client chose must not stand in for these. */
const REQUEST_FACTS: ReadonlySet<string> = new Set(['status', 'clientip', 'response_time']);

const isChosenFact = (pairs: Pairs, name: string): boolean => REQUEST_FACTS.has(name) && pairs.isInQuery;

/** Who asked whom, and how. A client's pair of such a name would hide the true value, which an alias may give. */
const PARTIES: ReadonlySet<string> = new Set(['user', 'src', 'src_ip', 'dest', 'http_method', 'http_user_agent']);

/** Searches choose events by these, so a client must not be able to put its request among the logins. */
const LABELS: ReadonlySet<string> = new Set(['tag', 'eventtype']);

/** For a format that knows which of its text is a client's. */
export const isWithheld = (name: string): boolean => PARTIES.has(name) || LABELS.has(name) || REQUEST_FACTS.has(name);

/** Either the own or the foreign pairs of a text. */
export class TextPairs implements Fields {
  constructor(
    private readonly text: string,
    private readonly isForeign: boolean,
  ) {}

  field(name: string): string | undefined {
    // A name that gets as far as the foreign pairs is nearly always absent, and this saves a second pass.
    return this.isForeign && !mayHaveKey(this.text, name) ? undefined : pairValue(this.text, this.isForeign, name);
  }

  all(sink: FieldSink): void {
    listPairs(new Pairs(this.text), this.isForeign, undefined, sink);
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    listPairs(new Pairs(this.text), this.isForeign, names, sink);
  }
}

/** The pairs in some parts of a record, such as the strings of a JSON object. The parts are found only if needed. */
export class LoosePairs implements Fields {
  constructor(
    private readonly record: string,
    private readonly parts: () => readonly string[],
    private readonly isExcepted?: (name: string) => boolean,
  ) {}

  field(name: string): string | undefined {
    if (this.isExcepted?.(name) || !mayHaveKey(this.record, name)) return undefined;
    const parts = this.parts();
    for (const isForeign of [false, true]) {
      for (const part of parts) {
        const value = pairValue(part, isForeign, name);
        if (value !== undefined) return value;
      }
    }
    return undefined;
  }

  all(sink: FieldSink): void {
    this.list(undefined, sink);
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    this.list(names, sink);
  }

  private list(written: ReadonlySet<string> | undefined, sink: FieldSink): void {
    const parts = this.parts();
    for (const isForeign of [false, true])
      for (const part of parts)
        listPairs(new Pairs(part), isForeign, written, (name, value) => this.isExcepted?.(name) || sink(name, value));
  }
}

/** Cleaning keeps the last word of a key, so a record without it has no such pair, unless an escape hides it. */
function mayHaveKey(record: string, name: string): boolean {
  const lastWord = name.slice(name.lastIndexOf('_') + 1);
  return record.includes(`${lastWord}=`) || lastWord === '' || record.includes('\\u');
}

function pairValue(text: string, isForeign: boolean, name: string): string | undefined {
  return valueAmong(new Pairs(text), isForeign, name);
}

/** Within a value, every pair is foreign, and `isForeign` is undefined. */
function valueAmong(pairs: Pairs, isForeign: boolean | undefined, name: string): string | undefined {
  while (pairs.next()) {
    const value = pairs.isNamed(name) && (isForeign ?? pairs.isForeign) === pairs.isForeign ? pairs.value() : '';
    if (value !== '' && !isChosenFact(pairs, name)) return value;
    const inner = isForeign ? pairs.inner() : undefined;
    const within = inner && valueAmong(inner, undefined, name);
    if (within !== undefined) return within;
  }
  return undefined;
}

/** Gives each pair under its cleaned name, and also as it is written if that is in `written`. */
function listPairs(
  pairs: Pairs,
  isForeign: boolean | undefined,
  written: ReadonlySet<string> | undefined,
  sink: FieldSink,
): void {
  while (pairs.next()) {
    const value = (isForeign ?? pairs.isForeign) === pairs.isForeign ? pairs.value() : '';
    const name = value && pairs.name();
    if (value !== '' && !isChosenFact(pairs, name)) {
      if (name !== '') sink(name, value);
      for (const other of written ? [pairs.key(), pairs.written()] : [])
        if (other !== name && written?.has(other)) sink(other, value);
    }
    const inner = isForeign ? pairs.inner() : undefined;
    if (inner) listPairs(inner, undefined, written, sink);
  }
}
