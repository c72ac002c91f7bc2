/** The store's optional `logidx.toml`. Its parser and its schema are loaded only if the file is there. */

import { join } from 'node:path';
import type * as Toml from 'smol-toml';
import type * as Valibot from 'valibot';
import { LogidxError } from '../base/errors.js';
import { type FileSystem, readWholeFile, unlessMissing } from '../base/file-system.js';
import { didYouMean } from '../base/nearest.js';
import { requirePackage } from '../base/package.js';
import { storeError } from '../base/store-error.js';
import type { Alert } from './alerts.js';
import { type Definitions, definitionsOf, NO_DEFINITIONS, type PlacedTable } from './definitions.js';
import { keyLines } from './key-lines.js';
import { configSchema, type IndexTable, KNOWN_KEYS } from './schema.js';

export const CONFIG_FILE = 'logidx.toml';

const LOG_FORMAT = /^\s*log[_-]?format\b/i;
const LOG_FORMAT_REMEDY =
  "In a table headed [[extract]], write log_format = '''...''' with the directive between the quotes. " +
  'Add source = "*access.log" to limit it to some files.';

/** How to read the paths that fit a glob. */
export interface SourceRule {
  readonly path: string;
  readonly index?: string;
  readonly source?: string;
  readonly sourcetype?: string;
  readonly host?: string;
  /** The part of the path that is the host. 1 is the first, and -1 the last. */
  readonly hostSegment?: number;
  readonly tz?: string;
  readonly year?: number;
  readonly timeFormat?: string;
  readonly timeField?: string;
  readonly lineBreaker?: string;
  readonly encoding?: string;
}

export interface Config {
  readonly knowledge: Definitions;
  readonly sources: readonly SourceRule[];
  /** The file and the line of each of those, for a message to name. */
  readonly sourceOrigins?: readonly string[];
  /** A key is a name, with any arguments in parentheses: `slow(ms)`. */
  readonly macros: ReadonlyMap<string, string>;
  readonly searches: ReadonlyMap<string, string>;
  /** The settings of the life cycle, by index or `*`. */
  readonly indexes?: ReadonlyMap<string, IndexTable>;
  readonly cacheSize?: string;
  readonly alerts?: readonly Alert[];
}

type StoreLocation = { readonly files: FileSystem; readonly path: string };

export function readConfig(store: StoreLocation): Config {
  const text = readConfigText(store);
  return text === undefined
    ? { sources: [], knowledge: NO_DEFINITIONS, macros: new Map(), searches: new Map() }
    : parseConfig(text, join(store.path, CONFIG_FILE));
}

export function readConfigText(store: StoreLocation): string | undefined {
  try {
    const bytes = unlessMissing(() => readWholeFile(store.files, join(store.path, CONFIG_FILE)));
    return bytes && new TextDecoder().decode(bytes);
  } catch (error) {
    throw storeError(error, 'read', store.path);
  }
}

export function parseConfig(text: string, path: string): Config {
  const valibot = requirePackage<typeof Valibot>('valibot');
  const checked = valibot.safeParse(configSchema(valibot), parseToml(text, path), { abortEarly: true });
  if (!checked.success) throw misfit(checked.issues[0], text, path);
  const { source = [], index = {}, cache_size, alert, app = {}, ...own } = checked.output;
  const lineOf = keyLines(text);
  const originIn =
    (...outer: string[]): PlacedTable['originOf'] =>
    (...keys) =>
      `${path}, line ${lineOf([...outer, ...keys])}`;
  // The user's own tables come last, and so override those of every app.
  const tables: PlacedTable[] = [
    ...Object.entries(app).map(([name, table]) => ({ table, originOf: originIn('app', name) })),
    { table: own, originOf: originIn() },
  ];
  return {
    sources: source.map(({ time_format, time_field, line_breaker, host_segment, ...rule }) => ({
      ...rule,
      hostSegment: host_segment,
      timeFormat: time_format,
      timeField: time_field,
      lineBreaker: line_breaker,
    })),
    sourceOrigins: source.map((_, i) => originIn('source')(i, 'path')),
    knowledge: definitionsOf(tables),
    macros: new Map(tables.flatMap(({ table }) => Object.entries(table.macros ?? {}))),
    searches: new Map(tables.flatMap(({ table }) => Object.entries(table.searches ?? {}))),
    indexes: new Map(Object.entries(index)),
    cacheSize: cache_size,
    alerts: alert,
  };
}

function parseToml(text: string, path: string): unknown {
  const { parse, TomlError } = requirePackage<typeof Toml>('smol-toml');
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new LogidxError('BAD_CONFIG', {
      message: `${path}, line ${error.line}: ${error.message.split('\n')[0]}.`,
      remedy: syntaxRemedy(text.split('\n')[error.line - 1] ?? ''),
    });
  }
}

function syntaxRemedy(line: string): string {
  if (/^\s*\[index\.\*/.test(line)) return 'Write [index."*"], with the quotes.';
  if (LOG_FORMAT.test(line) || /^\s*'.*\$\w/.test(line)) return LOG_FORMAT_REMEDY;
  return "Mend that line. Text goes in quotes; a regex or a Windows path is easiest in 'single' ones.";
}

function misfit(issue: Valibot.BaseIssue<unknown>, text: string, path: string): LogidxError {
  const keys = (issue.path ?? []).map(({ key }) => key as string | number);
  const name = String(keys.findLast((key) => typeof key === 'string'));
  const table = keys.length === 1 ? '' : String(keys[keys[0] === 'app' && keys.length > 3 ? 2 : 0]);
  const known = KNOWN_KEYS.get(table) ?? [];
  const isKeyProblem = issue.path?.at(-1)?.origin === 'key' && issue.type === 'strict_object';
  const fail = (problem: string, remedy: string): LogidxError =>
    new LogidxError('BAD_CONFIG', { message: `${path}, line ${keyLines(text)(keys)}: ${problem}.`, remedy });
  if (isKeyProblem && LOG_FORMAT.test(name))
    return fail(`"${name}" is ${name === 'log_format' ? 'in the wrong place' : 'not a setting'}`, LOG_FORMAT_REMEDY);
  if (issue.type === 'check' && typeof keys.at(-1) === 'number')
    return fail(`this [[${name}]] ${issue.message}`, 'Give it one of the two.');
  const rightPlace =
    name === 'cache_size'
      ? 'above the first table'
      : KNOWN_KEYS.get('index')?.includes(name) && 'in a table headed [index.NAME], or [index."*"] for every index';
  const [problem, remedy] = !isKeyProblem
    ? [`"${name}" ${issue.message}`, 'Mend or remove it.']
    : known.includes(name)
      ? [`this [[${keys[0]}]] has no "${name}"`, 'Add one.']
      : rightPlace
        ? [`"${name}" is in the wrong place`, `Put it ${rightPlace}.`]
        : [`"${name}" is not a setting`, `${didYouMean(name, known)}The settings there are ${known.join(', ')}.`];
  return fail(problem, remedy);
}
