/** What `logidx.toml` may hold. Each message finishes a sentence that starts with the key's name. */

import type * as Valibot from 'valibot';
import { TimeFormat } from '../time/time-format.js';
import { zoneNamed } from '../time/zone.js';
import { INDEX_NAME } from './store-folder.js';

export const KNOWN_KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ['', ['source', 'extract', 'macros', 'searches']],
  ['extract', ['regex', 'source', 'sourcetype']],
  ['source', ['path', 'index', 'sourcetype', 'host', 'tz', 'year', 'time_format', 'line_breaker', 'encoding']],
]);

interface SourceTable {
  path: string;
  index?: string;
  sourcetype?: string;
  host?: string;
  tz?: string;
  year?: number;
  time_format?: string;
  line_breaker?: string;
  encoding?: string;
}

export interface ConfigFile {
  source?: SourceTable[];
  extract?: { regex: string; source?: string; sourcetype?: string }[];
  macros?: Record<string, string>;
  searches?: Record<string, string>;
}

export function configSchema(v: typeof Valibot): Valibot.GenericSchema<ConfigFile> {
  const text = v.pipe(v.string('must be text in quotes'), v.nonEmpty('cannot be empty'));
  const textThat = (isUsable: (value: string) => unknown, message: string): Valibot.GenericSchema<string | undefined> =>
    v.optional(
      v.pipe(
        text,
        v.check((value) => succeeds(() => isUsable(value)), message),
      ),
    );
  const year = 'must be a year from 1970 on, without quotes';
  const source = v.strictObject(
    {
      path: text,
      index: textThat((name) => INDEX_NAME.test(name), 'must be lower-case letters, digits, "-" and "_"'),
      sourcetype: v.optional(text),
      host: v.optional(text),
      tz: textThat(zoneNamed, 'must be a zone such as "Europe/Berlin", or an offset such as "+05:30"'),
      year: v.optional(v.pipe(v.number(year), v.integer(year), v.minValue(1970, year), v.maxValue(2199, year))),
      time_format: textThat(
        (format) => new TimeFormat(format).text.includes('%'),
        'must be a strptime format, such as "%d/%m/%Y %H:%M:%S"',
      ),
      line_breaker: textThat(RegExp, 'must be a regular expression'),
      encoding: textThat((label) => new TextDecoder(label), 'must be an encoding such as "windows-1252"'),
    },
    'must be tables, each headed [[source]]',
  );
  const extract = v.strictObject(
    { regex: text, source: v.optional(text), sourcetype: v.optional(text) },
    'must be tables, each headed [[extract]]',
  );
  const texts = v.optional(v.record(v.string(), text, 'must be a table of names and texts'));
  return v.strictObject({
    source: v.optional(v.array(source, 'must be headed [[source]], in double brackets')),
    extract: v.optional(v.array(extract, 'must be headed [[extract]], in double brackets')),
    macros: texts,
    searches: texts,
  });
}

function succeeds(attempt: () => unknown): boolean {
  try {
    return Boolean(attempt());
  } catch {
    return false;
  }
}
