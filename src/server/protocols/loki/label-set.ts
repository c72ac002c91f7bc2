/** Parses a stream's labels, which protobuf carries as one string in Prometheus's form: `{app="shop", level="warn"}`. */

import { type Members, member, ValueCounter } from '../records/members.js';

/** A name that is not an identifier may be quoted. */
const NAME = String.raw`\s*(?:([^\s"=,{}]{1,1024})|"([^"\\]{1,1024})")\s*=\s*"`;
const START = new RegExp(NAME, 'y');
/** Some senders escape nothing, so a quote ends a value only if another label or the end of the set follows it. */
const ESCAPE_OR_END = new RegExp(String.raw`\\[\\"]|"\s*(?:,(?=${NAME})|(?:,\s*)?\}$)`, 'g');
const GO_ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([abfnrtv\\"]))/g;
const LETTERS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A set that cannot be parsed is kept whole as the label `labels`, so that its entries are not lost. */
export function parseLabelSet(given: string): Members {
  const text = given.trim();
  if (/^(?:\{\s*\})?$/.test(text)) return '';
  return (text[0] === '{' && labelsIn(text)) || member('labels', JSON.stringify(text));
}

function labelsIn(text: string): Members | undefined {
  const values = new ValueCounter();
  let labels = '';
  for (let at = 1; at < text.length; at = ESCAPE_OR_END.lastIndex) {
    values.add();
    START.lastIndex = at;
    const name = START.exec(text);
    if (!name) return undefined;
    ESCAPE_OR_END.lastIndex = START.lastIndex;
    let end = ESCAPE_OR_END.exec(text);
    while (end?.[0][0] === '\\') end = ESCAPE_OR_END.exec(text);
    if (!end) return undefined;
    labels += member(name[1] ?? name[2], JSON.stringify(unescaped(text.slice(START.lastIndex, end.index))));
  }
  return labels;
}

function unescaped(value: string): string {
  return value.replace(GO_ESCAPE, (_, byte?: string, short?: string, long?: string, letter?: string) =>
    letter ? (LETTERS[letter] ?? letter) : String.fromCodePoint(Number.parseInt(byte ?? short ?? long ?? '', 16)),
  );
}
