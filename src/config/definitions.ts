/** What a settings file says of how events are read at search time. It is plain data, so it can be sent to a worker. */

import type { KnowledgeTable, ScopeTable } from './knowledge-schema.js';

/** A name and its text. `origin` is the file and the line, for an error to name. */
export interface Definition {
  readonly name: string;
  readonly text: string;
  readonly origin: string;
}

/** The events that a rule applies to: those that pass every part. Each list has patterns, as in a query. */
export interface RuleScope {
  readonly source?: readonly string[];
  readonly sourcetype?: readonly string[];
  readonly host?: readonly string[];
  readonly sourceRegex?: string;
  /** A search clause. */
  readonly where?: string;
  readonly origin: string;
}

/** Gives fields by either a regex or a log format. */
export interface ExtractRule {
  readonly scope: RuleScope;
  readonly regex?: string;
  /** The field that the regex reads, in place of the event's text. */
  readonly field?: string;
  /** Names and values made of the regex's groups, as in `user::$1 $2::$3`. */
  readonly format?: string;
  /** Whether every match adds a value, and not only the first. */
  readonly repeat?: boolean;
  /** An nginx `log_format` or an Apache `LogFormat`, as the user pasted it. */
  readonly logFormat?: string;
  readonly origin: string;
}

export interface FieldRule {
  readonly scope: RuleScope;
  /** Whether an alias or a calculated field replaces a value that the event has. */
  readonly overwrites: boolean;
  /** Each gives a name to the first of some fields that an event has. */
  readonly aliases: readonly { readonly name: string; readonly of: readonly string[]; readonly origin: string }[];
  readonly evals: readonly Definition[];
  /** Each text is the arguments of a `lookup` command. */
  readonly lookups: readonly Definition[];
}

/** Names a lookup file, and says how its rows match. */
export interface LookupDefinition {
  readonly name: string;
  readonly file: string;
  /** The columns that hold patterns with `*`, and those that hold subnets. */
  readonly wildcard: readonly string[];
  readonly cidr: readonly string[];
  readonly ignoreCase: boolean;
  readonly maxMatches?: number;
  /** The value of each output where no row matches. */
  readonly default?: string;
  readonly origin: string;
}

/** In the last four, each text is a search clause, and a name may come more than once. */
export interface Definitions {
  readonly extractions: readonly ExtractRule[];
  readonly fieldRules: readonly FieldRule[];
  readonly lookups: readonly LookupDefinition[];
  readonly sourcetypeNames: readonly Definition[];
  readonly sourceNames: readonly Definition[];
  readonly eventTypes: readonly Definition[];
  readonly tags: readonly Definition[];
}

export type OriginOf = (...keys: (string | number)[]) => string;

export interface PlacedTable {
  readonly table: KnowledgeTable;
  readonly originOf: OriginOf;
}

const listOf = (given: string | readonly string[] | undefined): readonly string[] | undefined =>
  typeof given === 'string' ? [given] : given;

/** Where two tables define the same thing, the later one's counts. */
export function definitionsOf(tables: readonly PlacedTable[]): Definitions {
  const named = (key: 'sourcetypes' | 'sources' | 'eventtypes' | 'tags'): Definition[] =>
    tables.flatMap(({ table, originOf }) =>
      Object.entries(table[key] ?? {}).flatMap(([name, texts]) =>
        (listOf(texts) ?? []).map((text) => ({ name, text, origin: originOf(key, name) })),
      ),
    );
  return {
    // Of two extractions, the first wins.
    extractions: tables.toReversed().flatMap(extractionsOf),
    fieldRules: tables.flatMap(fieldRulesOf),
    lookups: tables.flatMap(lookupsOf),
    sourcetypeNames: named('sourcetypes'),
    sourceNames: named('sources'),
    eventTypes: named('eventtypes'),
    tags: named('tags'),
  };
}

export const NO_DEFINITIONS = definitionsOf([]);

function scopeOf({ source, sourcetype, host, source_regex, where }: ScopeTable, origin: string): RuleScope {
  const patterns = { source: listOf(source), sourcetype: listOf(sourcetype), host: listOf(host) };
  return { ...patterns, sourceRegex: source_regex, where, origin };
}

function extractionsOf({ table, originOf }: PlacedTable): ExtractRule[] {
  return (table.extract ?? []).map((rule, i) => {
    const { regex, field, format, repeat, log_format: logFormat } = rule;
    const origin = originOf('extract', i, logFormat ? 'log_format' : 'regex');
    return { scope: scopeOf(rule, originOf('extract', i, 'where')), regex, field, format, repeat, logFormat, origin };
  });
}

function fieldRulesOf({ table, originOf }: PlacedTable): FieldRule[] {
  return (table.fields ?? []).map((rule, i) => {
    const at: OriginOf = (...keys) => originOf('fields', i, ...keys);
    return {
      scope: scopeOf(rule, at('where')),
      overwrites: rule.overwrite ?? true,
      aliases: Object.entries(rule.alias ?? {}).map(([name, of]) => ({
        name,
        of: listOf(of) ?? [],
        origin: at('alias', name),
      })),
      evals: Object.entries(rule.eval ?? {}).map(([name, text]) => ({ name, text, origin: at('eval', name) })),
      lookups: (listOf(rule.lookup) ?? []).map((text) => ({ name: 'lookup', text, origin: at('lookup') })),
    };
  });
}

function lookupsOf({ table, originOf }: PlacedTable): LookupDefinition[] {
  return Object.entries(table.lookups ?? {}).map(([name, given]) => ({
    name,
    file: given.file ?? name,
    wildcard: listOf(given.wildcard) ?? [],
    cidr: listOf(given.cidr) ?? [],
    ignoreCase: given.ignore_case ?? false,
    maxMatches: given.max_matches,
    default: given.default,
    origin: originOf('lookups', name),
  }));
}
