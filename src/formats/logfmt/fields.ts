/** `key=value` and `key="quoted value"` anywhere in the text, which covers logfmt and the query strings of URLs. */

import { removeColours } from '../../terms/decodings.js';
import { isAsciiWord } from '../../terms/tokenizer.js';
import { cleanName, closingQuote, type Extractor, unescapeQuotes } from '../extractor.js';
import { jsonValues } from '../json/fields.js';

const QUOTE = 0x22;
const APOSTROPHE = 0x27;

const VALUE_ENDS = 1;
const OPENS = 2;
const CLOSES = 3;
const ROLES = new Uint8Array(128).fill(VALUE_ENDS, 0, 0x21);
for (const character of ',;&|"') ROLES[character.charCodeAt(0)] = VALUE_ENDS;
for (const character of '([{') ROLES[character.charCodeAt(0)] = OPENS;
for (const character of ')]}') ROLES[character.charCodeAt(0)] = CLOSES;

/** Steps from pair to pair, and makes strings only when asked. */
class Pairs {
  private keyStart = 0;
  private equals = -1;
  private end = 0;
  private isQuoted = false;
  /** False once a quote is found unclosed, so that the rest of the text is not searched again for each quote. */
  private mayCloseQuote = true;

  constructor(private readonly text: string) {}

  next(): boolean {
    const { text } = this;
    for (let from = this.end; ; from = this.equals + 1) {
      this.equals = text.indexOf('=', from);
      if (this.equals < 0) return false;
      this.keyStart = this.equals;
      while (this.keyStart > from && isKeyCharacter(text.charCodeAt(this.keyStart - 1))) this.keyStart--;
      if (this.keyStart < this.equals && text.charCodeAt(this.equals + 1) !== 0x3d) break;
    }
    this.end = this.valueEnd(this.equals + 1);
    return true;
  }

  name(): string {
    return cleanName(this.text.slice(this.keyStart, this.equals));
  }

  /** Cleaning keeps a key's last letter or digit, so most keys are rejected without making a string. */
  isNamed(name: string): boolean {
    const length = this.equals - this.keyStart;
    if (length < name.length) return false;
    const last = this.text.charCodeAt(this.equals - 1);
    if (last !== name.charCodeAt(name.length - 1) && isAsciiWord(last)) return false;
    return (length === name.length && this.text.startsWith(name, this.keyStart)) || this.name() === name;
  }

  value(): string {
    if (!this.isQuoted) return this.text.slice(this.equals + 1, this.end);
    return unescapeQuotes(this.text.slice(this.equals + 2, this.end - 1)).trim();
  }

  private valueEnd(start: number): number {
    const { text } = this;
    const first = text.charCodeAt(start);
    let close = -1;
    if (first === QUOTE && this.mayCloseQuote) {
      close = closingQuote(text, start);
      this.mayCloseQuote = close >= 0;
    } else if (first === APOSTROPHE) {
      close = text.indexOf("'", start + 1);
      if (isAsciiWord(text.charCodeAt(close + 1))) close = -1;
    }
    this.isQuoted = close >= 0;
    if (this.isQuoted) return close + 1;

    // A bracket that the value did not open is not part of it, as in "(uid=0)".
    let depth = 0;
    let at = start;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const role = code < 0x80 ? ROLES[code] : 0;
      if (role === VALUE_ENDS || (role === CLOSES && depth-- === 0)) break;
      if (role === OPENS) depth++;
    }
    return at;
  }
}

/** Accented, Greek and Cyrillic letters count, so that the end of such a word is not taken for a key. */
function isKeyCharacter(code: number): boolean {
  return isAsciiWord(code) || code === 0x5f || code === 0x2d || code === 0x2e || (code >= 0xc0 && code < 0x2000);
}

export const keyValue: Extractor = {
  all(text, sink) {
    for (const pairs = new Pairs(text); pairs.next(); ) {
      const name = pairs.name();
      const value = pairs.value();
      if (name !== '' && value !== '') sink(name, value);
    }
  },

  reader(name) {
    if (name === '' || cleanName(name) !== name) return undefined;
    return (text) => {
      for (const pairs = new Pairs(text); pairs.next(); ) {
        const value = pairs.isNamed(name) ? pairs.value() : '';
        if (value !== '') return value;
      }
      return undefined;
    };
  },
};

/** `user=bob` within a JSON message is a field too, as it would be in a plain line. */
export const pairsInJson: Extractor = {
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

export function firstPairValue(text: string, isWanted: (name: string) => boolean): string | undefined {
  for (const pairs = new Pairs(text); pairs.next(); ) if (isWanted(pairs.name())) return pairs.value();
  return undefined;
}
