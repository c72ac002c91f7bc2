/** Parses a stream's labels, which protobuf carries as one string in Prometheus's form: `{app="shop", level="warn"}`. */

import { type Members, member, ValueCounter } from '../records/members.js';

/** A name that is not an identifier may be quoted. */
const NAME = String.raw`\s*(?:([^\s"=,{}]{1,1024})|"([^"\\]{1,1024})")\s*=\s*"`;
const START = new RegExp(NAME, 'y');
const AFTER_VALUE = String.raw`"\s*(?:,(?=${NAME})|(?:,\s*)?\}$)`;
const QUOTED_END = new RegExp(AFTER_VALUE, 'y');
/** Where nothing is escaped, a quote ends a value only if another label or the end of the set follows it. */
const RAW_END = new RegExp(AFTER_VALUE, 'g');
const ESCAPE = String.raw`\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-3][0-7]{2})|([abfnrtv\\"]))`;
const GO_ESCAPE = new RegExp(ESCAPE, 'g');
/** What ends a run of plain characters in a string of Go's. */
const ESCAPE_OR_STOP = new RegExp(String.raw`${ESCAPE}|["\\\n]`, 'g');
const LETTERS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Reads the value that starts at `start`, and says where the next label starts. */
type ValueReader = (text: string, start: number) => { readonly value: string; readonly next: number } | undefined;

/**
 * Some senders escape nothing, so a set that is not valid as Go quotes it is read raw. One that cannot be parsed either
 * way is kept whole as the label `labels`, so that its entries are not lost.
 */
export function parseLabelSet(given: string): Members {
  const text = given.trim();
  if (/^(?:\{\s*\})?$/.test(text)) return '';
  const labels = text[0] === '{' ? (labelsIn(text, quotedValue) ?? labelsIn(text, rawValue)) : undefined;
  return labels || member('labels', JSON.stringify(text));
}

function labelsIn(text: string, readValue: ValueReader): Members | undefined {
  const values = new ValueCounter();
  let labels = '';
  for (let at = 1; at < text.length; ) {
    values.add();
    START.lastIndex = at;
    const name = START.exec(text);
    const read = name && readValue(text, START.lastIndex);
    if (!read) return undefined;
    labels += member(name[1] ?? name[2], JSON.stringify(read.value));
    at = read.next;
  }
  return labels;
}

function quotedValue(text: string, start: number): ReturnType<ValueReader> {
  ESCAPE_OR_STOP.lastIndex = start;
  let stop = ESCAPE_OR_STOP.exec(text);
  while (stop && stop[0].length > 1) stop = ESCAPE_OR_STOP.exec(text);
  if (!stop) return undefined;
  QUOTED_END.lastIndex = stop.index;
  if (!QUOTED_END.test(text)) return undefined;
  return { value: unescaped(text.slice(start, stop.index)), next: QUOTED_END.lastIndex };
}

function rawValue(text: string, start: number): ReturnType<ValueReader> {
  RAW_END.lastIndex = start;
  const end = RAW_END.exec(text);
  return end ? { value: text.slice(start, end.index), next: RAW_END.lastIndex } : undefined;
}

function unescaped(value: string): string {
  return value.replace(GO_ESCAPE, (_, hex?: string, octal?: string, letter?: string) => {
    if (letter) return LETTERS[letter] ?? letter;
    return String.fromCodePoint(hex ? Number.parseInt(hex.slice(1), 16) : Number.parseInt(octal ?? '', 8));
  });
}
