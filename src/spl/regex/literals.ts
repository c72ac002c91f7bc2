/**
 * Derives a search clause from a regex's literal parts, so that the index can prune buckets for it.
 *
 * Invariant: every value that the regex matches also passes the clause. A term only matches whole tokens, so each end
 * of a literal gets a `*` unless a separator must be there. `\b` is not enough: it also holds between "é" and "a".
 */

import type { RegexWords } from '../../fields/regex-subject.js';
import { type Clause, combine, EVERYTHING } from '../../match/clause.js';
import { MAX_TOKEN_BYTES } from '../../terms/key-kinds.js';
import { isAsciiWord } from '../../terms/tokenizer.js';
import type { Pattern } from './index.js';
import type { Node, Range } from './tree.js';

/** Partial tokens of one or two characters are dropped: they match so many terms that a lexicon walk does not pay. */
const SHORT_START = /^[A-Za-z0-9]{1,2}(?![A-Za-z0-9\x80-\uffff])/;
const SHORT_END = /(?<![A-Za-z0-9\x80-\uffff])[A-Za-z0-9]{1,2}$/;

/** What is known to be next to a literal: nothing, a token separator, or the start or end of the value ('limit'). */
export type Edge = 'unknown' | 'separator' | 'limit';

export function regexClause({ tree }: Pattern, field: string): Clause {
  return tree ? nodeClause(tree, field, 'unknown', 'unknown') : EVERYTHING;
}

export function regexWords({ tree }: Pattern): RegexWords | undefined {
  if (!tree) return undefined;
  const literals = flatten(tree).map((node) => (node.kind === 'character' ? String.fromCodePoint(node.code) : ' '));
  const words = [...literals.join('').matchAll(/[A-Za-z\d]{3,}/g)];
  if (words.length === 0) return undefined;
  return {
    required: words.reduce((longest, [word]) => (word.length > longest.length ? word : longest), ''),
    opening: words[0].index === 0 && opensWithText(tree) && !looksBehind(tree) ? words[0][0] : undefined,
  };
}

function opensWithText(node: Node): boolean {
  if (node.kind === 'sequence') return node.items.length > 0 && opensWithText(node.items[0]);
  return node.kind === 'capture' || node.kind === 'atomic' ? opensWithText(node.body) : node.kind === 'character';
}

function looksBehind(node: Node): boolean {
  if (node.kind === 'look' && node.opening.includes('<')) return true;
  return 'items' in node ? node.items.some(looksBehind) : 'body' in node && looksBehind(node.body);
}

/** A clause that holds whenever the field contains `text` between these edges. */
export function literalClause(text: string, field: string, before: Edge, after: Edge): Clause {
  const isClosed = (edge: Edge): boolean => edge === 'limit' || (edge === 'separator' && field === '_raw');
  const start = isClosed(before) ? text : `*${text.replace(SHORT_START, '')}`;
  const pattern = isClosed(after) ? start : `${start.replace(SHORT_END, '')}*`;
  if (!/[A-Za-z0-9\x80-\uffff]/.test(pattern)) return EVERYTHING;
  const longer = `${isClosed(before) ? '' : '*'}${text}${isClosed(after) ? '' : '*'}`;
  return field === '_raw'
    ? { kind: 'text', pattern, matchCase: false, ...(longer !== pattern && { longer }) }
    : { kind: 'field', field, comparison: '=', value: pattern, matchCase: false };
}

function nodeClause(node: Node, field: string, before: Edge, after: Edge): Clause {
  const items = flatten(node);
  const edgeAt = (i: number, side: 'start' | 'end'): Edge =>
    i < 0 ? before : i >= items.length ? after : edgeOf(items[i], side);
  const clauses: Clause[] = [];
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    const left = edgeAt(i - 1, 'start');
    if (item.kind === 'character') {
      let text = String.fromCodePoint(item.code);
      for (let next = items[i + 1]; next?.kind === 'character'; next = items[++i + 1])
        text += String.fromCodePoint(next.code);
      clauses.push(literalClause(text, field, left, edgeAt(i + 1, 'end')));
      let end = i + 1;
      while (end < items.length && digitsIn(items[end]) > 0) end++;
      if (field === '_raw' && end > i + 1 && edgeAt(end, 'end') !== 'unknown')
        clauses.push(numberClause(left === 'unknown' ? text : ` ${text}`, items.slice(i + 1, end)));
    } else if (item.kind === 'choice') {
      clauses.push(anyOf(item.items.map((option) => nodeClause(option, field, left, edgeAt(i + 1, 'end')))));
    } else if (item.kind === 'repeat' && item.min > 0) {
      clauses.push(nodeClause(item.body, field, left, 'unknown'));
    }
  }
  return combine('and', clauses);
}

/** A clause for a pattern such as ` 5\d\d `. Its prefix is too short to prune by, but its exact length is known. */
function numberClause(text: string, rest: readonly Node[]): Clause {
  const start = SHORT_END.exec(text);
  if (!start?.index) return EVERYTHING;
  const tokenBytes = rest.reduce((sum, node) => sum + digitsIn(node), start[0].length);
  return tokenBytes > MAX_TOKEN_BYTES
    ? EVERYTHING
    : { kind: 'text', pattern: `${start[0]}*`, matchCase: false, tokenBytes };
}

/** The number of digits that a node matches, if it matches only a fixed number of digits. Otherwise 0. */
function digitsIn(node: Node): number {
  if (node.kind === 'repeat') return node.min === node.max ? node.min * digitsIn(node.body) : 0;
  const isPlainSet = node.kind === 'set' && !node.isNegated && node.properties.length === 0;
  return isPlainSet && node.ranges.every(([first, last]) => first >= 0x30 && last <= 0x39) ? 1 : 0;
}

/** The OR of the clauses, simplified to `EVERYTHING` if any of them is `EVERYTHING`. */
export function anyOf(clauses: readonly Clause[]): Clause {
  return clauses.some((clause) => clause.kind === 'and' && clause.operands.length === 0)
    ? EVERYTHING
    : combine('or', clauses);
}

/** Lists the nodes that match in sequence. Groups are unwrapped, and `\b`, `\K` and lookarounds are dropped. */
function flatten(node: Node): Node[] {
  if (node.kind === 'sequence') return node.items.flatMap(flatten);
  if (node.kind === 'capture' || node.kind === 'atomic') return flatten(node.body);
  const isTest = node.kind === 'assertion' && (node.assertion === 'boundary' || node.assertion === 'noBoundary');
  return isTest || node.kind === 'look' || node.kind === 'restart' ? [] : [node];
}

/** The edge that a node guarantees to the literal next to it. `side` is the end of the literal that it touches. */
function edgeOf(node: Node, side: 'start' | 'end'): Edge {
  if (node.kind !== 'assertion') return isSeparator(node) ? 'separator' : 'unknown';
  if (node.assertion === side) return 'limit';
  const isLineEdge = side === 'start' ? node.assertion === 'lineStart' : node.assertion.endsWith('End');
  return isLineEdge ? 'separator' : 'unknown';
}

function isSeparator(node: Node): boolean {
  if (node.kind === 'repeat') return node.min > 0 && isSeparator(node.body);
  if (node.kind === 'character') return areSeparators([node.code, node.code]);
  return node.kind === 'set' && !node.isNegated && node.properties.length === 0 && node.ranges.every(areSeparators);
}

function areSeparators([first, last]: Range): boolean {
  for (let code = first; code <= last; code++) if (code >= 0x80 || isAsciiWord(code)) return false;
  return true;
}
