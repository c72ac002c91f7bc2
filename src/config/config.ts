/** The store's optional `logidx.toml`. Its parser and its schema are loaded only if the file is there. */

import { join } from 'node:path';
import type * as Toml from 'smol-toml';
import type * as Valibot from 'valibot';
import { LogidxError } from '../base/errors.js';
import { type FileSystem, readWholeFile, unlessMissing } from '../base/file-system.js';
import { didYouMean } from '../base/nearest.js';
import { requirePackage } from '../base/package.js';
import { storeError } from '../base/store-error.js';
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

/** Gives fields by either a regex or a log format. `source` and `sourcetype` are as in a query, with `*` for anything. */
export interface ExtractRule {
  readonly regex?: string;
  /** An nginx `log_format` or an Apache `LogFormat`, as the user pasted it. */
  readonly logFormat?: string;
  readonly source?: string;
  readonly sourcetype?: string;
  /** The file and the line, for an error to name. */
  readonly origin: string;
}

export interface Config {
  readonly extractions: readonly ExtractRule[];
  readonly sources: readonly SourceRule[];
  /** A key is a name, with any arguments in parentheses: `slow(ms)`. */
  readonly macros: ReadonlyMap<string, string>;
  readonly searches: ReadonlyMap<string, string>;
  /** The settings of the life cycle, by index or `*`. */
  readonly indexes?: ReadonlyMap<string, IndexTable>;
  readonly cacheSize?: string;
}

export function readConfig(store: { readonly files: FileSystem; readonly path: string }): Config {
  const path = join(store.path, CONFIG_FILE);
  let bytes: Buffer | undefined;
  try {
    bytes = unlessMissing(() => readWholeFile(store.files, path));
  } catch (error) {
    throw storeError(error, 'read', store.path);
  }
  if (!bytes) return { sources: [], extractions: [], macros: new Map(), searches: new Map() };

  const text = new TextDecoder().decode(bytes);
  const valibot = requirePackage<typeof Valibot>('valibot');
  const checked = valibot.safeParse(configSchema(valibot), parseToml(text, path), { abortEarly: true });
  if (!checked.success) throw misfit(checked.issues[0], text, path);
  const { source = [], extract = [], macros = {}, searches = {}, index = {}, cache_size } = checked.output;
  return {
    sources: source.map(({ time_format, time_field, line_breaker, host_segment, ...rule }) => ({
      ...rule,
      hostSegment: host_segment,
      timeFormat: time_format,
      timeField: time_field,
      lineBreaker: line_breaker,
    })),
    extractions: extract.map(({ log_format, ...rule }, i) => ({
      ...rule,
      logFormat: log_format,
      origin: `${path}, line ${lineOf(text, ['extract', i, log_format ? 'log_format' : 'regex'])}`,
    })),
    macros: new Map(Object.entries(macros)),
    searches: new Map(Object.entries(searches)),
    indexes: new Map(Object.entries(index)),
    cacheSize: cache_size,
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
  const known = KNOWN_KEYS.get(keys.length > 1 ? String(keys[0]) : '') ?? [];
  const isKeyProblem = issue.path?.at(-1)?.origin === 'key' && issue.type === 'strict_object';
  const fail = (problem: string, remedy: string): LogidxError =>
    new LogidxError('BAD_CONFIG', { message: `${path}, line ${lineOf(text, keys)}: ${problem}.`, remedy });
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

/** The TOML parser keeps no positions, so this follows the keys down the text. A number counts an array's headers. */
function lineOf(text: string, keys: readonly (string | number)[]): number {
  const names = text.split('\n').map((line) => /^\s*\[*\s*["']?([^=\]]*?)["']?\s*[=\]]/.exec(line)?.[1]);
  // A header can hold two keys, as in [index.main].
  let line = names.findIndex((name) => name?.replace(/["']/g, '') === keys.slice(0, 2).join('.'));
  keys.slice(line < 0 ? 0 : 2).forEach((key, i) => {
    const [name, times] = typeof key === 'number' ? [keys[i - 1], key] : [key, 1];
    for (let n = 0; n < times; n++) line = Math.max(line, names.indexOf(String(name), line + 1));
  });
  return Math.max(line, 0) + 1;
}
