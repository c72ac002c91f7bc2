/**
 * The contract of a search-time field extractor, and helpers for writing one.
 *
 * Invariant: the tokens of each value are tokens of the event, in one of its decodings. The index relies on that to
 * prune `user=bob` to the events that hold "bob", so a value cut from inside a word would be silently missed. Any other
 * value must be declared in its format's `derivedFields`.
 */

/** One string, or several for a multivalue field. */
export type FieldValue = string | readonly string[];

export type FieldReader = (text: string) => FieldValue | undefined;

/** Receives fields. If a name comes twice, the receiver keeps the first value. */
export type FieldSink = (name: string, value: FieldValue) => void;

export interface Extractor {
  /** Gives every field of the text, in order. */
  all(text: string, sink: FieldSink): void;
  /** A fast reader of one field, which must agree with `all`. Undefined if this extractor never gives that name. */
  reader(name: string): FieldReader | undefined;
}

/** Splunk's rule for a key: other characters become underscores, and a name starts with a letter. */
export function cleanName(key: string): string {
  return key.replace(/[^A-Za-z0-9]/gu, '_').replace(/^[_0-9]+/, '');
}

/** The offset of the quote that closes the one at `open`, skipping backslash escapes, or -1. */
export function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === 0x5c) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return -1;
}

/** Undoes `\"` and `\\`, and leaves any other pair alone: `C:\new` is a path. */
export function unescapeQuotes(text: string): string {
  return text.includes('\\') ? text.replace(/\\(["\\])/g, '$1') : text;
}

/** An extractor of a few known fields, each of which is read from one parse of the text. */
export function extractorFrom<Parts>(
  parse: (text: string) => Parts | undefined,
  fields: ReadonlyMap<string, (parts: Parts) => string | undefined>,
): Extractor {
  return {
    all(text, sink) {
      const parts = parse(text);
      if (!parts) return;
      for (const [name, read] of fields) {
        const value = read(parts);
        if (value) sink(name, value);
      }
    },

    reader(name) {
      const read = fields.get(name);
      if (!read) return undefined;
      return (text) => {
        const parts = parse(text);
        return (parts && read(parts)) || undefined;
      };
    },
  };
}

/** Like `extractorFrom`, where the fields are properties of the parse's result. */
export function extractorOf<Name extends string>(
  names: readonly Name[],
  parse: (text: string) => Readonly<Partial<Record<NoInfer<Name>, string>>> | undefined,
): Extractor {
  return extractorFrom(parse, new Map(names.map((name) => [name, (parts) => parts[name]])));
}
