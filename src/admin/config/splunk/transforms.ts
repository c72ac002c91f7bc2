/** Converts the stanzas of `transforms.conf`: field extractions and lookup definitions. */

import type { ExtractTable, LookupTable } from '../../../config/knowledge-schema.js';
import { type Conf, isTrue, itemsOf, type Stanza, stanzasOf } from './conf-file.js';
import { type Item, itemOf, leaveOut } from './item.js';

const MAX_REGEX_DEPTH = 10;
const MAX_REGEX_LENGTH = 100_000;
const QUOTED = String.raw`"((?:[^"\\]|\\.)*)"`;

/** The commonest of the named regexes that come with Splunk. `(?<>` takes the name that the user of the regex gives. */
const STOCK_REGEXES: Readonly<Record<string, string>> = {
  all: '(?<>.*)',
  nspaces: String.raw`(?<>\S+)`,
  alphas: '(?<>[A-Za-z]+)',
  alnums: '(?<>[A-Za-z0-9]+)',
  digits: String.raw`(?<>\d+)`,
  qstring: '"(?<>[^"]*)"',
  sbstring: String.raw`\[(?<>[^\]]*)\]`,
  ipv4: String.raw`(?<>(?:\d{1,3}\.){3}\d{1,3})`,
};

export class Transforms {
  private readonly stanzas: ReadonlyMap<string, Stanza>;

  constructor(conf: Conf) {
    this.stanzas = new Map(stanzasOf(conf).filter(([, stanza]) => !isTrue(stanza.get('disabled'))));
  }

  /** An extraction at index time is done at search time, if all that it does is add fields. */
  extraction(name: string, isAtIndexTime: boolean): ExtractTable {
    const stanza = this.stanzas.get(name) ?? leaveOut(`The app's transforms.conf has no [${name}] that is enabled.`);
    const target = stanza.get('DEST_KEY');
    if (isAtIndexTime && !(target === '_meta' || (!target && isTrue(stanza.get('WRITE_META')))))
      leaveOut('It changes, routes or drops events as they are indexed, and logidx stores them as they come.');
    const key = stanza.get('SOURCE_KEY')?.replace(/^field:/, '') || '_raw';
    if (/^(?:_?MetaData|fields):/.test(key)) leaveOut(`It reads ${key}, which only Splunk's indexer has.`);
    const [regex, format] = [stanza.get('REGEX'), stanza.get('FORMAT')?.replace(/^\$0\s+/, '')];
    return {
      ...(regex ? { regex: this.expanded(regex), ...(format && { format }) } : byDelimiters(stanza)),
      ...(key !== '_raw' && { field: key }),
      ...(isTrue(stanza.get(isAtIndexTime ? 'REPEAT_MATCH' : 'MV_ADD')) && { repeat: true }),
    };
  }

  /** Names the settings of an extraction that ask for something other than what logidx does. */
  remarkOn(name: string): string | undefined {
    const stanza = this.stanzas.get(name);
    const ignored = [
      !isTrue(stanza?.get('CLEAN_KEYS') || 'true') && 'CLEAN_KEYS',
      isTrue(stanza?.get('KEEP_EMPTY_VALS')) && 'KEEP_EMPTY_VALS',
      stanza?.get('DEFAULT_VALUE') && 'DEFAULT_VALUE',
    ].filter(Boolean);
    return ignored.length > 0 ? `logidx ignores its ${ignored.join(' and ')}.` : undefined;
  }

  /** Puts each regex that is named as `[[name]]` or `[[name:field]]` in its place. */
  expanded(regex: string, depth = 0): string {
    const whole = regex.replace(/(?<!\\)\[\[([\w-]+)(?::(\w+))?\]\]/g, (_, name: string, field = '') => {
      const stock = Object.hasOwn(STOCK_REGEXES, name) ? STOCK_REGEXES[name] : undefined;
      const text = this.stanzas.get(name)?.get('REGEX') ?? stock ?? leaveOut(`The app has no regex [[${name}]].`);
      if (depth >= MAX_REGEX_DEPTH) leaveOut(`The regex [[${name}]] is made of itself.`);
      const named = (_group: string, own: string): string => (field + own ? `(?<${field}${own}>` : '(?:');
      return `(?:${this.expanded(text, depth + 1).replace(/\(\?P?<(\w*)>/g, named)})`;
    });
    return whole.length <= MAX_REGEX_LENGTH ? whole : leaveOut('The regex is too long.');
  }

  lookupItems(): Item[] {
    return [...this.stanzas]
      .filter(([, stanza]) =>
        ['filename', 'collection', 'external_type', 'external_cmd'].some((key) => stanza.get(key)),
      )
      .map(([name, stanza]) =>
        itemOf(`transforms.conf [${name}]`, () => ({ table: { lookups: { [name]: lookupOf(stanza) } } })),
      );
  }
}

function lookupOf(stanza: Stanza): LookupTable {
  const file = stanza.get('filename');
  if (!file || !/\.csv(?:\.gz)?$/i.test(file))
    return leaveOut('A lookup is a CSV file here, and not a KV store, a script or a map.');
  if (stanza.get('time_field')) leaveOut('There are no lookups by time.');
  if (stanza.get('filter')) leaveOut('A lookup cannot have a filter. Write the rows that it keeps with outputlookup.');
  const matches = [...(stanza.get('match_type') ?? '').matchAll(/(WILDCARD|CIDR)\s*\(\s*([^)]*?)\s*\)/gi)];
  const [wildcard, cidr] = ['WILDCARD', 'CIDR'].map((wanted) =>
    matches.flatMap(([, type, column]) => (type.toUpperCase() === wanted ? column : [])),
  );
  const [most, fallback] = [Number(stanza.get('max_matches')), stanza.get('default_match')];
  return {
    file: file.replace(/\.gz$/i, ''),
    ...(wildcard.length > 0 && { wildcard }),
    ...(cidr.length > 0 && { cidr }),
    ...(!isTrue(stanza.get('case_sensitive_match') || 'true') && { ignore_case: true }),
    ...(Number.isSafeInteger(most) && most > 0 && { max_matches: most }),
    ...(fallback && Number(stanza.get('min_matches')) > 0 && { default: fallback }),
  };
}

/** Each character of a list of delimiters is a delimiter. A value may be in quotes. */
function byDelimiters(stanza: Stanza): Pick<ExtractTable, 'regex' | 'format'> {
  const lists = itemsOf(stanza.get('DELIMS')).filter(Boolean);
  if (lists.length === 0) leaveOut('Its transform has no REGEX and no DELIMS.');
  const hex = (character: string): string => `\\x{${character.codePointAt(0)?.toString(16)}}`;
  const [outer, inner = outer] = lists.map((list) => list.replace(/[^,;|=:]/gu, hex));
  const padding = lists[0] === ' ' ? '' : ' *';
  const value = `${padding}(?:${QUOTED}(?=[${outer}]|$)|([^${outer}]*))`;
  const names = itemsOf(stanza.get('FIELDS'));
  if (names.length === 0)
    return {
      regex: `(?:^|[${outer}]) *([^${outer}${inner}]*[^${outer}${inner} ]) *[${inner}]${value}`,
      format: '$1::$2$3',
    };
  return {
    regex: `^${value}${`(?:[${outer}]${value})?`.repeat(names.length - 1)}`,
    format: names.flatMap((name, i) => (name ? `"${name}"::$${2 * i + 1}$${2 * i + 2}` : [])).join(' '),
  };
}
