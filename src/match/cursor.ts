/** A position in a query's text, shared by the parsers of the search clause and of the commands after it. */

import { LogidxError } from '../base/errors.js';

/** The limit is far beyond any query that a person writes, and keeps the parser within the stack. */
export const MAX_QUERY_DEPTH = 200;
export const MAX_QUERY_LENGTH = 1_000_000;
/** The length limit for the result of a subsearch, which the search's memory budget bounds already. */
export const NO_LENGTH_LIMIT = Number.POSITIVE_INFINITY;

/** The nesting depth of all cursors together, since a saved search or `foreach` parses a text within another. */
let depth = 0;

export class QueryCursor {
  position = 0;

  constructor(
    readonly text: string,
    maxLength = MAX_QUERY_LENGTH,
  ) {
    if (text.length > maxLength) {
      throw new LogidxError('LIMIT_EXCEEDED', {
        message: 'The query is longer than 1,000,000 characters.',
        remedy: 'Split it into several searches.',
      });
    }
  }

  /** Skips white space and ```comments```, and returns the next character, or '' at the end. */
  peek(): string {
    for (;;) {
      while (/\s/.test(this.text.charAt(this.position))) this.position++;
      if (!this.text.startsWith('```', this.position)) return this.text.charAt(this.position);
      const close = this.text.indexOf('```', this.position + 3);
      if (close < 0) this.fail('This comment is never closed.', 'End it with three backticks.');
      this.position = close + 3;
    }
  }

  /** Skips white space, and returns the offset of the next token. */
  mark(): number {
    this.peek();
    return this.position;
  }

  /** Whether the present command ends here: at a pipe, the bracket of a subsearch, or the end. */
  atCommandEnd(): boolean {
    const next = this.peek();
    return next === '' || next === '|' || next === ']';
  }

  take(literal: string): boolean {
    if (!this.text.startsWith(literal, this.mark())) return false;
    this.position += literal.length;
    return true;
  }

  /** Takes what a sticky (`y`) pattern matches next, if it does. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    const found = this.ahead(pattern);
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  /** Returns what a sticky pattern matches next, without consuming it. */
  ahead(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.mark();
    return pattern.exec(this.text) ?? undefined;
  }

  /** Whether a sticky pattern matches next. It consumes nothing. */
  sees(pattern: RegExp): boolean {
    return this.ahead(pattern) !== undefined;
  }

  /** The text between double quotes, if they come next. `\"`, `\\` and `\|` give their second character. */
  quoted(): string | undefined {
    if (this.peek() !== '"') return undefined;
    const open = this.position;
    let close = open + 1;
    while (close < this.text.length && this.text[close] !== '"') close += this.text[close] === '\\' ? 2 : 1;
    if (close >= this.text.length)
      this.fail('This quote is never closed.', 'Add a closing ", or write a literal one as \\".');
    this.position = close + 1;
    return unescapeQuery(this.text.slice(open + 1, close));
  }

  /** Takes the bracket that closes the one at `open`. */
  close(bracket: string, open: number): void {
    const remedy = `Add a "${bracket}", or put the text in double quotes.`;
    if (!this.take(bracket)) this.fail(`This "${this.text[open]}" is never closed.`, remedy, open);
  }

  /** Parses a construct that can nest, within the limit on depth. */
  nested<T>(parse: () => T): T {
    if (depth >= MAX_QUERY_DEPTH) this.fail(`The query nests more than ${MAX_QUERY_DEPTH} levels deep.`, 'Flatten it.');
    depth++;
    try {
      return parse();
    } finally {
      depth--;
    }
  }

  fail(message: string, remedy: string, offset = this.position): never {
    throw new LogidxError('BAD_QUERY', { message, remedy, location: { query: this.text, offset } });
  }
}

export function unescapeQuery(text: string): string {
  return text.replace(/\\(["\\|])/g, '$1').toWellFormed();
}

/** The inverse of `QueryCursor.quoted`. */
export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}
