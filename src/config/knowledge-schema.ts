/** The tables of `logidx.toml` that searches read. An imported app has the same, and so have the built-in declarations. */

import type * as Valibot from 'valibot';

type Texts = string | string[];

export interface ScopeTable {
  source?: Texts;
  sourcetype?: Texts;
  host?: Texts;
  source_regex?: string;
  where?: string;
}

export interface ExtractTable extends ScopeTable {
  regex?: string;
  field?: string;
  format?: string;
  repeat?: boolean;
  log_format?: string;
}

export interface FieldsTable extends ScopeTable {
  overwrite?: boolean;
  alias?: Record<string, Texts>;
  eval?: Record<string, string>;
  lookup?: Texts;
}

export interface LookupTable {
  file?: string;
  wildcard?: Texts;
  cidr?: Texts;
  ignore_case?: boolean;
  max_matches?: number;
  default?: string;
}

export interface KnowledgeTable {
  extract?: ExtractTable[];
  fields?: FieldsTable[];
  lookups?: Record<string, LookupTable>;
  sourcetypes?: Record<string, Texts>;
  sources?: Record<string, Texts>;
  eventtypes?: Record<string, string>;
  tags?: Record<string, Texts>;
  macros?: Record<string, string>;
  searches?: Record<string, string>;
}

const SCOPE_KEYS = ['source', 'sourcetype', 'host', 'source_regex', 'where'];

export const KNOWLEDGE_KEYS = {
  app: ['extract', 'fields', 'lookups', 'sourcetypes', 'sources', 'eventtypes', 'tags', 'macros', 'searches'],
  extract: ['regex', 'log_format', 'field', 'format', 'repeat', ...SCOPE_KEYS],
  fields: ['alias', 'eval', 'lookup', 'overwrite', ...SCOPE_KEYS],
  lookups: ['file', 'wildcard', 'cidr', 'ignore_case', 'max_matches', 'default'],
};

type Entries = { [Key in keyof KnowledgeTable]-?: Valibot.GenericSchema<KnowledgeTable[Key]> };

/** Each message finishes a sentence that starts with the key's name. */
export function knowledgeEntries(v: typeof Valibot): Entries {
  const text = v.pipe(v.string('must be text in quotes'), v.nonEmpty('cannot be empty'));
  const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
  const texts = v.custom<Texts>(
    (value) => isText(value) || (Array.isArray(value) && value.length > 0 && value.every(isText)),
    'must be text in quotes, or a list of such texts. A name with a dot in it needs quotes too',
  );
  const flag = v.optional(v.boolean('must be true or false, without quotes'));
  const named = <T>(value: Valibot.GenericSchema<T>): Valibot.GenericSchema<Record<string, T> | undefined> => {
    const message = 'must be a table of names and texts';
    // Valibot's record would accept an array too.
    const isTable = v.custom<Record<string, T>>((table) => !Array.isArray(table), message);
    return v.optional(v.pipe(isTable, v.record(v.string(), value, message)));
  };
  const [someText, someTexts] = [v.optional(text), v.optional(texts)];
  const scope = { source: someTexts, sourcetype: someTexts, host: someTexts, source_regex: someText, where: someText };
  const extract = v.pipe(
    v.strictObject(
      { ...scope, regex: someText, field: someText, format: someText, repeat: flag, log_format: someText },
      'must be tables, each headed [[extract]]',
    ),
    v.check(({ regex, log_format }) => Boolean(regex ?? log_format), 'has no "regex" or "log_format"'),
    v.check(({ regex, log_format }) => !(regex && log_format), 'has both a "regex" and a "log_format"'),
    v.check(({ log_format, where }) => !(log_format && where), 'has both a "log_format" and a "where"'),
  );
  const fields = v.strictObject(
    { ...scope, overwrite: flag, alias: named(texts), eval: named(text), lookup: someTexts },
    'must be tables, each headed [[fields]]',
  );
  const count = 'must be a whole number above 0, without quotes';
  const lookup = v.strictObject(
    {
      file: someText,
      wildcard: someTexts,
      cidr: someTexts,
      ignore_case: flag,
      max_matches: v.optional(v.pipe(v.number(count), v.integer(count), v.minValue(1, count))),
      default: someText,
    },
    'must be a table headed [lookups.NAME]',
  );
  return {
    extract: v.optional(v.array(extract, 'must be headed [[extract]], in double brackets')),
    fields: v.optional(v.array(fields, 'must be headed [[fields]], in double brackets')),
    lookups: named(lookup),
    sourcetypes: named(texts),
    sources: named(texts),
    eventtypes: named(text),
    tags: named(texts),
    macros: named(text),
    searches: named(text),
  };
}
