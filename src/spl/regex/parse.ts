/** Parses a PCRE pattern into a tree. */

import { RegexScanner } from './scanner.js';
import { namedSet, setOf } from './sets.js';
import type { Assertion, CharacterSet, Node } from './tree.js';

/** PCRE's own limits. */
const MAX_REGEX_DEPTH = 250;
const MAX_REPEATS = 65_535;

// biome-ignore format: a table
const ESCAPED_ASSERTIONS: Readonly<Record<string, Assertion>> = {
  A: 'start', z: 'end', Z: 'lastLineEnd', b: 'boundary', B: 'noBoundary',
};

const QUANTIFIER = /[*+?]|\{(\d+)(,(\d*))?\}/y;
const GROUP_NAME = /\?(?:P?<(?![=!])([^<>()]+)>|'([^'()]+)')/y;
const REFERENCE = /k(?:<([^>]+)>|'([^']+)'|\{([^}]+)\})|g(?:\{([^}]+)\}|(-?\d+))/y;
const UNSUPPORTED_GROUP = /\?(?:\(|R\)|[+-]?\d+\)|&|P>|C)|\*[A-Z:]/y;

export function parseRegex(pattern: string, options = ''): Node {
  const parser = new RegexParser(pattern, new Set(options));
  parser.match(/(?:\(\*UTF8?\))+/y);
  const tree = parser.choice();
  if (!parser.atEnd()) parser.fail('has a ")" that closes nothing', 'Write a literal parenthesis as \\).');
  return tree;
}

class RegexParser extends RegexScanner {
  private groupCount = 0;
  private depth = 0;

  constructor(
    text: string,
    /** The letters of the options in force. */
    private options: ReadonlySet<string>,
  ) {
    super(text);
  }

  /** With `sharesNumbers`, as in `(?|...)`, each alternative numbers its groups from the same start. */
  choice(sharesNumbers = false): Node {
    const before = this.groupCount;
    let most = before;
    const items: Node[] = [];
    do {
      if (sharesNumbers) this.groupCount = before;
      items.push(this.sequence());
      most = Math.max(most, this.groupCount);
    } while (this.take('|'));
    this.groupCount = most;
    return items.length === 1 ? items[0] : { kind: 'choice', items };
  }

  private sequence(): Node {
    const items: Node[] = [];
    for (
      this.skipFiller();
      !this.atEnd() && (this.isQuoting || !'|)'.includes(this.text[this.at]));
      this.skipFiller()
    ) {
      const atom = this.atom();
      if (atom) items.push(this.repeated(atom));
    }
    return { kind: 'sequence', items };
  }

  /** Skips `\Q`, `\E` and comments, and also white space under `(?x)`. */
  private skipFiller(): void {
    do this.skipQuoteMarks();
    while (
      !this.isQuoting &&
      (this.match(/\(\?#[^)]*\)/y) || (this.options.has('x') && this.match(/[\t-\r ]+|#[^\n]*/y)))
    );
  }

  private repeated(body: Node): Node {
    this.skipFiller();
    const found = this.isQuoting ? undefined : this.match(QUANTIFIER);
    if (!found) return body;
    const [sign, least, comma, most] = found;
    const min = Number(least ?? (sign === '+' ? 1 : 0));
    const max = sign === '?' ? 1 : least !== undefined && !comma ? min : Number(most || Number.POSITIVE_INFINITY);
    if (min > max || Number(most || min) > MAX_REPEATS)
      this.fail(`cannot repeat ${sign} times`, 'Put the smaller count first, and keep both below 65,536.');
    if (this.take('+')) return { kind: 'atomic', body: { kind: 'repeat', min, max, isLazy: false, body } };
    return { kind: 'repeat', min, max, isLazy: this.take('?') !== this.options.has('U'), body };
  }

  /** Parses one atom. Returns undefined for an option change such as `(?i)`, which matches nothing. */
  private atom(): Node | undefined {
    if (this.isQuoting) return this.character(this.codePoint());
    const stray = this.match(QUANTIFIER)?.[0];
    if (stray)
      this.fail(
        `has a "${stray}" with nothing to repeat`,
        `Any text is .* in a regex, and a literal sign is \\${stray}.`,
      );
    if (this.take('(')) return this.group();
    if (this.take('[')) return this.bracketed(this.options.has('i'));
    if (this.take('\\')) return this.escaped();
    if (this.take('.')) return setOf(this.options.has('s') ? [] : [[10, 10]], true);
    if (this.take('^')) return { kind: 'assertion', assertion: this.options.has('m') ? 'lineStart' : 'start' };
    if (this.take('$')) return { kind: 'assertion', assertion: this.options.has('m') ? 'lineEnd' : 'lastLineEnd' };
    return this.character(this.codePoint());
  }

  private escaped(): Node {
    const assertion = this.match(/[AzZbB]/y)?.[0];
    if (assertion) return { kind: 'assertion', assertion: ESCAPED_ASSERTIONS[assertion] };
    if (this.take('K')) return { kind: 'restart' };
    if (this.take('N')) return setOf([[10, 10]], true);
    if (this.take('R')) {
      const items = [parseRegex('\r\n'), namedSet('v', false) as CharacterSet];
      return { kind: 'atomic', body: { kind: 'choice', items } };
    }
    if (this.take('X')) return parseRegex(String.raw`(?>\r\n|\P{M}\p{M}*|\p{M}+)`);
    const unsupported = this.match(/[GC]|g[<']/y)?.[0];
    if (unsupported) this.fail(`uses \\${unsupported}, which logidx cannot run`, 'Write the pattern without it.');
    const named = this.match(REFERENCE)?.slice(1).join('');
    if (named) return this.reference(named);
    // As in PCRE, a number above 9 is an octal character code unless that many groups have been opened.
    const start = this.at;
    const digits = this.match(/[1-9]\d*/y)?.[0];
    if (digits && (digits.length === 1 || Number(digits) <= this.groupCount)) return this.reference(digits);
    this.at = start;
    const escaped = this.escape();
    return typeof escaped === 'number' ? this.character(escaped) : escaped;
  }

  private group(): Node | undefined {
    if (this.match(UNSUPPORTED_GROUP)) {
      this.fail(
        'uses recursion, a subroutine, a condition or a verb, which logidx cannot run',
        'Write the group out, or use alternatives with "|".',
      );
    }
    const reference = this.match(/\?P=([^)]+)\)/y);
    if (reference) return this.reference(reference[1]);
    const look = this.match(/\?<?[=!]/y);
    if (look) return { kind: 'look', opening: look[0], body: this.body() };
    if (this.take('?>')) return { kind: 'atomic', body: this.body() };
    if (this.take('?|')) return this.body(this.options, true);
    const change = this.match(/\?(\^?)([imsxnJU]*)(?:-([imsxnJU]*))?([:)])/y);
    if (change) {
      const [, reset, added, removed = '', end] = change;
      const options = new Set([...(reset ? [] : this.options), ...added].filter((letter) => !removed.includes(letter)));
      if (end === ':') return this.body(options);
      this.options = options;
      return undefined;
    }
    const name = this.match(GROUP_NAME)?.slice(1).join('');
    if (name === undefined && this.take('?'))
      this.fail('has a "(?" that opens no known kind of group', 'A named group is written (?<name>...).');
    if (name === undefined && this.options.has('n')) return this.body();
    return { kind: 'capture', number: ++this.groupCount, name, body: this.body() };
  }

  private body(options = this.options, sharesNumbers = false): Node {
    if (++this.depth > MAX_REGEX_DEPTH) this.fail(`nests more than ${MAX_REGEX_DEPTH} groups deep`, 'Flatten it.');
    const outer = this.options;
    this.options = options;
    const body = this.choice(sharesNumbers);
    if (!this.take(')'))
      this.fail('has a "(" that is never closed', 'Add a ")", or write a literal parenthesis as \\(.');
    this.options = outer;
    this.depth--;
    return body;
  }

  private reference(text: string): Node {
    const number = /^-?\d+$/.test(text) ? Number(text) : undefined;
    const group = number === undefined ? text : number < 0 ? this.groupCount + 1 + number : number;
    return { kind: 'reference', group, ignoresCase: this.options.has('i') };
  }

  private character(code: number): Node {
    return { kind: 'character', code, ignoresCase: this.options.has('i') };
  }
}
