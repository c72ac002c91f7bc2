/** Says which events a stanza of `props.conf` is for. */

import type { ScopeTable } from '../../../config/knowledge-schema.js';
import { wordText } from '../../../match/clause.js';
import { DEFAULT_STANZA, type Stanza } from './conf-file.js';
import { leaveOut } from './item.js';

const KINDS = ['sourcetype', 'host', 'source'] as const;
/** Makes Splunk read the name of a source type as a pattern. */
const AS_PATTERN = '(?::){0}';
const GROUP = /\((?:\?:)?([^()?][^()]*)\)(\??)/;
const MAX_PATTERNS = 64;

function partsOf(name: string): { kind: (typeof KINDS)[number]; pattern: string } {
  const [, kind = 'sourcetype', pattern = name] = /^(source|host)::(.*)$/s.exec(name) ?? [];
  return { kind: kind as (typeof KINDS)[number], pattern };
}

function scopeOfStanza(name: string): ScopeTable {
  if (name === DEFAULT_STANZA) return {};
  if (/^(?:delayed)?rule::/.test(name)) leaveOut('logidx detects source types by itself.');
  const { kind, pattern } = partsOf(name);
  if (kind === 'sourcetype' && !pattern.startsWith(AS_PATTERN)) return { sourcetype: pattern };
  const patterns = wildcardsOf(pattern.replace(AS_PATTERN, ''));
  const listed = patterns?.length === 1 ? patterns[0] : patterns;
  if (kind !== 'source') {
    const isExact = listed && !pattern.includes('\\d');
    return isExact ? { [kind]: listed } : leaveOut(`A ${kind} can be chosen by wildcards, but not by a regex.`);
  }
  // Splunk's * stops at a slash, and a query's does not.
  const isExact = listed && !/\*|\\d/.test(pattern);
  return { ...(listed && { source: listed }), ...(!isExact && { source_regex: regexOf(pattern) }) };
}

/** The events of a stanza that are in none of the rival stanzas. */
export function scopeWithout(name: string, rivals: readonly string[]): ScopeTable {
  const isPlain = (each: string): boolean => each !== DEFAULT_STANZA && !/\.\.\.|[*|(\\]/.test(each);
  const mayOverlap = (rival: string): boolean =>
    !isPlain(name) || !isPlain(rival) || partsOf(name).kind !== partsOf(rival).kind;
  const tests = rivals.filter(mayOverlap).flatMap((rival) => {
    const own = testsOfScope(scopeOfStanza(rival));
    return own.length > 0 ? own : leaveOut(`[${rival}] overrides it, for sources that only a regex can choose.`);
  });
  return { ...scopeOfStanza(name), ...(tests.length > 0 && { where: `NOT (${tests.join(' OR ')})` }) };
}

/** One of these holds for each event of a stanza. A regex is left out. */
export function testsOfScope({ source_regex: _regex, ...patterns }: ScopeTable): string[] {
  return Object.entries(patterns).flatMap(([field, given]) =>
    [given].flat().map((value) => `${field}=${wordText(value)}`),
  );
}

/** Puts the stanza that wins a conflict last. */
export function byPrecedence([a, ofA]: [string, Stanza], [b, ofB]: [string, Stanza]): number {
  const rankOf = (name: string): number => (name === DEFAULT_STANZA ? -1 : KINDS.indexOf(partsOf(name).kind));
  const priorityOf = (name: string, stanza: Stanza): number =>
    Number(stanza.get('priority') || (/\.\.\.|[*|(]/.test(name) ? 0 : 100));
  return rankOf(a) - rankOf(b) || priorityOf(a, ofA) - priorityOf(b, ofB) || (a < b ? 1 : -1);
}

/** Patterns that fit at least what the stanza's does. Undefined if it uses more of a regex than groups and `\d`. */
function wildcardsOf(pattern: string): string[] | undefined {
  let patterns = [pattern];
  while (patterns.some((each) => GROUP.test(each)) && patterns.length <= MAX_PATTERNS) {
    patterns = patterns.flatMap((each) => {
      const group = GROUP.exec(each);
      if (!group) return each;
      const choices = [...group[1].split('|'), ...(group[2] ? [''] : [])];
      return choices.map((choice) => each.slice(0, group.index) + choice + each.slice(group.index + group[0].length));
    });
  }
  const plain = patterns.flatMap((each) => each.split('|')).map((each) => each.replace(/\.\.\.|\\d\+?/g, '*'));
  if (plain.some((each) => each === '' || /[()[\]{}?+^$]|\\\w/.test(each.replace(/\\\W/g, '')))) return undefined;
  return [...new Set(plain.map((each) => each.replace(/\\(\W)/g, '$1').replace(/\*+/g, '*')))];
}

function regexOf(pattern: string): string {
  const meanings: Readonly<Record<string, string>> = { '...': '.*', '*': String.raw`[^/\\]*`, '.': String.raw`\.` };
  return `^(?:${pattern.replace(/\\.|\[[^\]]*\]|\.\.\.|[*.]/g, (piece) => meanings[piece] ?? piece)})$`;
}
