/**
 * Scans JSON as bytes. A HEC body is a series of objects, which `JSON.parse` rejects. Scanning also copies an event's
 * text to the batch without making a string, which is faster and preserves long numbers and invalid UTF-8. OTLP's and
 * Loki's bodies are scanned so that each record can be parsed, and can fail, on its own.
 */

import type { ByteWriter } from '../../base/bytes.js';

const code = (character: string): number => character.charCodeAt(0);

export const QUOTE = code('"');
export const COMMA = code(',');
export const COLON = code(':');
export const OPEN_BRACE = code('{');
export const CLOSE_BRACE = code('}');
export const OPEN_BRACKET = code('[');
export const CLOSE_BRACKET = code(']');
export const END = -1;
const BACKSLASH = code('\\');
const SPACE = code(' ');
const POINT = code('.');
const ZERO = code('0');
const MAX_EXACT_DIGITS = 15;
/**
 * A string is matched up to each escape, because one match with millions of escapes would overflow the regex stack. A
 * number is matched only where it is valid JSON, so that quoting it cannot make a bad body valid.
 */
const STRING_OR_NUMBER = /(?:"|\\[\s\S])[^"\\]*"?|(?<![\d.])-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?(?!\d|\s*:)/gi;
const WORD_BYTES = 4;
const ONES = 0x01010101;
const QUOTES = QUOTE * ONES;
const BACKSLASHES = BACKSLASH * ONES;

/** Flags the zero bytes of a 32-bit word. The result's lowest set bit is the top bit of the first zero byte. */
const zeroByteFlags = (word: number): number => (word - ONES) & ~word & (ONES << 7);
const wordsOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Maps the letter after a backslash to the byte that it means. 0 for `\u` and for invalid escapes. */
const UNESCAPED = new Uint8Array(256);
for (const letter of '"\\/bfnrt') UNESCAPED[code(letter)] = code(JSON.parse(`"\\${letter}"`));

/** Like `JSON.parse`, but a number of `minLength` characters or more becomes a string, since a double could round it. */
export function parseQuotingNumbers(text: string, minLength = 0): unknown {
  const quoted = (token: string): string =>
    token[0] === '"' || token[0] === '\\' || token.length < minLength ? token : `"${token}"`;
  return JSON.parse(text.replace(STRING_OR_NUMBER, quoted));
}

export class JsonScanner {
  at = 0;
  /** How deep the last value that was skipped is nested, and about how many values it holds. */
  skippedDepth = 0;
  skippedValues = 0;

  private readonly words: DataView;
  private copiedTo: { readonly bytes: Buffer; readonly words: DataView } | undefined;

  /** `errorAt` makes the protocol's own error for a body that is malformed at a byte. */
  constructor(
    readonly bytes: Buffer,
    private readonly errorAt: (byte: number) => Error,
  ) {
    this.words = wordsOf(bytes);
  }

  /** Skips white space, and returns the next byte without consuming it. */
  peek(): number {
    const { bytes } = this;
    while (this.at < bytes.length && bytes[this.at] <= SPACE) this.at++;
    return this.at < bytes.length ? bytes[this.at] : END;
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number): void {
    if (!this.take(byte)) this.fail();
  }

  /** Consumes `wanted` if exactly those bytes come next. */
  takeBytes(wanted: Uint8Array): boolean {
    const { bytes, at } = this;
    if (at + wanted.length > bytes.length) return false;
    for (let i = 0; i < wanted.length; i++) if (bytes[at + i] !== wanted[i]) return false;
    this.at += wanted.length;
    return true;
  }

  value(): unknown {
    return this.parse(JSON.parse);
  }

  /** Like `value`, but returns each number as the text that was sent, because a double would round a long id. */
  valueAsText(): unknown {
    return this.parse(parseQuotingNumbers);
  }

  /** Like `value`, with a fast path for a plain decimal, which it returns as a number even if it is quoted. */
  numberOrValue(): unknown {
    const isQuoted = this.peek() === QUOTE;
    const { bytes } = this;
    let at = this.at + Number(isQuoted);
    let digits = 0;
    let whole = 0;
    let scale = 0;
    for (; at < bytes.length; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        whole = whole * 10 + digit;
        scale *= 10;
        digits++;
      } else if (bytes[at] === POINT && scale === 0) scale = 1;
      else break;
    }
    const isPlain = isQuoted ? bytes[at] === QUOTE : bytes[at] === COMMA || bytes[at] === CLOSE_BRACE;
    if (!isPlain || digits === 0 || digits > MAX_EXACT_DIGITS) return this.value();
    this.at = at + Number(isQuoted);
    return whole / (scale || 1);
  }

  /** Appends the text of the string that comes next. `out` must have room for the rest of the body. */
  copyString(out: ByteWriter): void {
    const { bytes, words } = this;
    if (this.copiedTo?.bytes !== out.bytes) this.copiedTo = { bytes: out.bytes, words: wordsOf(out.bytes) };
    const { bytes: target, words: targetWords } = this.copiedTo;
    const lastWord = bytes.length - 1 - WORD_BYTES;
    let to = out.length;
    for (let at = this.at + 1; at < bytes.length; ) {
      // Fast path: a word at a time, up to the next quote or backslash.
      while (at <= lastWord) {
        const word = words.getInt32(at, true);
        targetWords.setInt32(to, word, true);
        const flags = zeroByteFlags(word ^ QUOTES) | zeroByteFlags(word ^ BACKSLASHES);
        if (flags !== 0) {
          const plainBytes = (31 - Math.clz32(flags & -flags)) >> 3;
          at += plainBytes;
          to += plainBytes;
          break;
        }
        at += WORD_BYTES;
        to += WORD_BYTES;
      }
      const byte = bytes[at++];
      if (byte === QUOTE) {
        this.at = at;
        out.length = to;
        return;
      }
      if (byte !== BACKSLASH) {
        target[to++] = byte;
      } else if (UNESCAPED[bytes[at]] > 0) {
        target[to++] = UNESCAPED[bytes[at++]];
      } else {
        const text = this.codePointAt(at - 1);
        to += target.write(text, to);
        at += text.length * 6 - 1;
      }
    }
    this.fail();
  }

  /** Finds the end of the next value by its quotes and brackets alone, and returns where it starts. */
  skipValue(): number {
    this.peek();
    const { bytes, at: start } = this;
    let at = start;
    let deepest = 0;
    let values = 1;
    for (let depth = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        deepest = Math.max(deepest, ++depth);
        values++;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (depth-- === 0) break;
      } else if (depth === 0 && (byte === COMMA || byte === COLON || byte <= SPACE)) {
        break;
      } else if (byte === COMMA) {
        values++;
      }
    }
    this.skippedDepth = deepest;
    this.skippedValues = values;
    this.at = Math.min(at, bytes.length);
    return start;
  }

  fail(): never {
    throw this.errorAt(this.at);
  }

  private parse(read: (text: string) => unknown): unknown {
    const start = this.skipValue();
    try {
      return read(this.bytes.toString('utf8', start, this.at));
    } catch {
      this.at = start;
      return this.fail();
    }
  }

  /** Decodes the `\uXXXX` escape at `at`, or two of them if they are a surrogate pair. */
  private codePointAt(at: number): string {
    const [, first, second] =
      /^\\u([\da-f]{4})(?:\\u(d[c-f][\da-f]{2}))?/i.exec(this.bytes.toString('latin1', at, at + 12)) ?? [];
    if (first !== undefined)
      return String.fromCharCode(...(second ? [first, second] : [first]).map((unit) => Number.parseInt(unit, 16)));
    this.at = at;
    return this.fail();
  }
}
