/** Reads the smallest parts of a PCRE pattern: characters, escapes and classes in brackets. */

import { LogidxError } from '../../base/errors.js';
import { MAX_CODE_POINT, namedSet, otherCases, propertySet, setOf } from './sets.js';
import type { CharacterSet, Range } from './tree.js';

const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, f: 12, r: 13, e: 27 };
const MAX_SHOWN_LENGTH = 200;

export function refuseRegex(pattern: string, problem: string, remedy: string): never {
  const shown = pattern.length > MAX_SHOWN_LENGTH ? `${pattern.slice(0, MAX_SHOWN_LENGTH)}...` : pattern;
  throw new LogidxError('BAD_QUERY', { message: `The regex "${shown}" ${problem}.`, remedy });
}

export class RegexScanner {
  at = 0;
  /** True between `\Q` and `\E`, where every character is literal. */
  isQuoting = false;

  constructor(readonly text: string) {}

  atEnd(): boolean {
    return this.at >= this.text.length;
  }

  take(literal: string): boolean {
    if (!this.text.startsWith(literal, this.at)) return false;
    this.at += literal.length;
    return true;
  }

  /** Consumes and returns the match of a sticky regex at the current position, if there is one. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  codePoint(): number {
    const code = this.text.codePointAt(this.at) as number;
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  skipQuoteMarks(): void {
    for (;;) {
      if (this.take('\\E')) this.isQuoting = false;
      else if (!this.isQuoting && this.take('\\Q')) this.isQuoting = true;
      else return;
    }
  }

  /** Reads the escape after a backslash. Handles only those that mean the same inside and outside brackets. */
  escape(): number | CharacterSet {
    if (this.atEnd()) this.fail('ends in a backslash', 'A literal backslash takes four in a query: \\\\\\\\.');
    const hex = this.match(/x\{([\da-fA-F]+)\}|x([\da-fA-F]{0,2})|u([\da-fA-F]{4})/y);
    if (hex) return this.checked(Number.parseInt(hex[1] ?? hex[3] ?? `0${hex[2]}`, 16));
    const octal = this.match(/o\{([0-7]+)\}|([0-7]{1,3})/y);
    if (octal) return this.checked(Number.parseInt(octal[1] ?? octal[2], 8));
    const control = this.match(/c([ -~])/y);
    if (control) return control[1].toUpperCase().charCodeAt(0) ^ 0x40;
    const property = this.match(/([pP])(?:\{(\^?)([^}]*)\}|([A-Z]))/y);
    if (property) {
      return (
        propertySet(property[3] ?? property[4], (property[1] === 'P') !== (property[2] === '^')) ??
        this.fail(
          `has an unknown property, \\${property[0]}`,
          'Use a category or a script, as in \\p{Lu} or \\p{Greek}.',
        )
      );
    }
    const code = this.codePoint();
    const letter = String.fromCodePoint(code);
    return CONTROLS[letter] ?? namedSet(letter.toLowerCase(), letter < 'a') ?? code;
  }

  /** Reads a character class, starting after its opening bracket. */
  bracketed(ignoresCase: boolean): CharacterSet {
    const isNegated = this.take('^');
    const members: CharacterSet[] = [];
    const add = (range: Range): void => void members.push(setOf(ignoresCase ? [range, ...otherCases(range)] : [range]));
    do {
      const first = this.member(ignoresCase);
      if (typeof first !== 'number') members.push(first);
      else if (this.isQuoting || !this.match(/-(?!\]|\\[dhpsvwDHPSVW]|\[:\^?[a-z]+:\])/y)) add([first, first]);
      else {
        const last = this.member(ignoresCase);
        if (typeof last !== 'number' || last < first)
          this.fail('has a range that runs backwards', 'Put a literal "-" last in the brackets.');
        add([first, last]);
      }
    } while (this.isQuoting || !this.take(']'));
    const ranges = members.flatMap((member) => member.ranges);
    const properties = members.flatMap((member) => member.properties);
    return setOf(ranges, isNegated, properties);
  }

  fail(problem: string, remedy: string): never {
    return refuseRegex(this.text, problem, remedy);
  }

  private member(ignoresCase: boolean): number | CharacterSet {
    this.skipQuoteMarks();
    if (this.atEnd()) this.fail('has a "[" that is never closed', 'Add a "]", or write a literal bracket as \\[.');
    const member = this.isQuoting
      ? this.codePoint()
      : (this.posixClass(ignoresCase) ?? (this.take('\\') ? this.escape() : this.codePoint()));
    this.skipQuoteMarks();
    return member;
  }

  private posixClass(ignoresCase: boolean): CharacterSet | undefined {
    const [whole, opposite, name] = this.match(/\[:(\^?)([a-z]{2,}):\]/y) ?? [];
    if (whole === undefined) return undefined;
    return (
      namedSet(ignoresCase && (name === 'lower' || name === 'upper') ? 'alpha' : name, opposite === '^') ??
      this.fail(`has an unknown class, ${whole}`, 'Use a POSIX class such as [:alpha:] or [:digit:].')
    );
  }

  private checked(code: number): number {
    if (code <= MAX_CODE_POINT && (code < 0xd800 || code > 0xdfff)) return code;
    return this.fail('has a code that is no character', 'Give a Unicode code point, as in \\x{1F600}.');
  }
}
