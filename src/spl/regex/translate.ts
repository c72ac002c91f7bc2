/**
 * Translates a parsed pattern to the source of a JavaScript regex, for use with the `u` flag.
 *
 * Node 20 cannot switch an option within a pattern, so options are expanded: `(?i)a` becomes `[aA]`. Groups lose their
 * names, because PCRE allows duplicate names and JavaScript does not.
 */

import { otherCases, setOf } from './sets.js';
import type { Assertion, CharacterSet, Node, Range } from './tree.js';

const ASSERTIONS: Readonly<Record<Assertion, string>> = {
  start: '^',
  end: '$',
  lastLineEnd: '(?=\\n?$)',
  lineStart: '(?:^|(?<=\\n)(?!$))',
  lineEnd: '(?=\\n|$)',
  boundary: '\\b',
  noBoundary: '\\B',
};

export class Translation {
  readonly source: string;
  /** Maps each PCRE group number and name to the native groups that implement it. */
  readonly groups = new Map<number | string, number[]>();
  /** The native groups that mark a `\K`. */
  readonly restarts: number[] = [];
  readonly references: (number | string)[] = [];
  /** A back reference can ignore case only by the `i` flag, which covers the whole pattern. */
  needsCaseFlag = false;
  hasExactCase = false;
  private groupCount = 0;

  constructor(tree: Node) {
    // A reference may come before its group, so it is written as a placeholder first.
    this.source = this.write(tree, false).replace(/%(\d+)%/g, (_, i) => {
      const groups = this.groups.get(this.references[i]) ?? [];
      return `(?:${groups.map((group) => `\\${group}`).join('')})`;
    });
  }

  private write(node: Node, isBehind: boolean): string {
    switch (node.kind) {
      case 'character': {
        const range: Range = [node.code, node.code];
        const others = otherCases(range);
        if (others.length > 0 && node.ignoresCase) return setSource(setOf([range, ...others]));
        this.hasExactCase ||= others.length > 0;
        return characterSource(node.code);
      }
      case 'set':
        return setSource(node);
      case 'assertion':
        return ASSERTIONS[node.assertion];
      case 'restart':
        this.restarts.push(++this.groupCount);
        return '()';
      case 'reference':
        this.needsCaseFlag ||= node.ignoresCase;
        this.hasExactCase ||= !node.ignoresCase;
        return `%${this.references.push(node.group) - 1}%`;
      case 'sequence':
        return node.items.map((item) => this.write(item, isBehind)).join('');
      case 'choice':
        return `(?:${node.items.map((item) => this.write(item, isBehind)).join('|')})`;
      case 'capture':
        this.groupCount++;
        for (const key of node.name === undefined ? [node.number] : [node.number, node.name])
          this.groups.set(key, [...(this.groups.get(key) ?? []), this.groupCount]);
        return `(${this.write(node.body, isBehind)})`;
      case 'atomic': {
        // Emulated by a lookahead, which never backtracks. A PCRE lookbehind has a fixed length, so it needs none.
        if (isBehind) return this.write(node.body, isBehind);
        const group = ++this.groupCount;
        return `(?:(?=(${this.write(node.body, isBehind)}))\\${group})`;
      }
      case 'look':
        return `(${node.opening}${this.write(node.body, node.opening.includes('<'))})`;
      case 'repeat': {
        const { min, max, isLazy, body } = node;
        const source = this.write(body, isBehind);
        const unit = body.kind === 'character' || body.kind === 'set' ? source : `(?:${source})`;
        return `${unit}{${min},${Number.isFinite(max) ? max : ''}}${isLazy ? '?' : ''}`;
      }
    }
  }
}

function characterSource(code: number): string {
  const character = String.fromCodePoint(code);
  return /[\w ]/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

function setSource({ isNegated, ranges, properties }: CharacterSet): string {
  const members = ranges.map(
    ([first, last]) => characterSource(first) + (last > first ? `-${characterSource(last)}` : ''),
  );
  return `[${isNegated ? '^' : ''}${members.join('')}${properties.join('')}]`;
}
