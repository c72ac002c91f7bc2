/** What `logidx.toml` may hold. Each message finishes a sentence that starts with the key's name. */

import type * as Valibot from 'valibot';
import { TimeFormat } from '../time/time-format.js';
import { zoneNamed } from '../time/zone.js';
import { ALERT_KEYS, type AlertTable, alertsSchema } from './alerts.js';
import { INDEX_NAME } from './index-name.js';
import { KNOWLEDGE_KEYS, type KnowledgeTable, knowledgeEntries } from './knowledge-schema.js';
import { isUrl, parseAge, parseSize } from './quantities.js';
import { parseRemoteUrl } from './s3-url.js';

export const KNOWN_KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ['', ['source', ...KNOWLEDGE_KEYS.app, 'alert', 'index', 'cache_size', 'app']],
  ['alert', ALERT_KEYS],
  [
    'index',
    [
      'merge',
      'cold_after',
      'max_warm_size',
      'cold_path',
      'remote',
      'remote_after',
      'frozen_after',
      'max_size',
      'frozen_path',
      'delete_instead_of_freezing',
    ],
  ],
  ...Object.entries(KNOWLEDGE_KEYS),
  [
    'source',
    [
      'path',
      'index',
      'source',
      'sourcetype',
      'host',
      'host_segment',
      'tz',
      'year',
      'time_format',
      'time_field',
      'line_breaker',
      'encoding',
    ],
  ],
]);

interface SourceTable {
  path: string;
  index?: string;
  source?: string;
  sourcetype?: string;
  host?: string;
  host_segment?: number;
  tz?: string;
  year?: number;
  time_format?: string;
  time_field?: string;
  line_breaker?: string;
  encoding?: string;
}

export interface IndexTable {
  merge?: boolean;
  cold_after?: string;
  max_warm_size?: string;
  cold_path?: string;
  remote?: string;
  remote_after?: string;
  frozen_after?: string;
  max_size?: string;
  frozen_path?: string;
  delete_instead_of_freezing?: boolean;
}

export interface ConfigFile extends KnowledgeTable {
  index?: Record<string, IndexTable>;
  cache_size?: string;
  source?: SourceTable[];
  app?: Record<string, KnowledgeTable>;
  alert?: AlertTable[];
}

type OptionalText = Valibot.GenericSchema<string | undefined>;

export function configSchema(v: typeof Valibot): Valibot.GenericSchema<ConfigFile> {
  const text = v.pipe(v.string('must be text in quotes'), v.nonEmpty('cannot be empty'));
  const textThat = (isUsable: (value: string) => unknown, message: string): OptionalText => {
    const check = v.check((value: string) => succeeds(() => isUsable(value)), message);
    return v.optional(v.pipe(text, check));
  };
  const year = 'must be a year from 1970 on, without quotes';
  const segment =
    'must be a number without quotes: 1 is the first part of the path, and -2 the folder that holds the file';
  const source = v.strictObject(
    {
      path: text,
      index: textThat((name) => INDEX_NAME.test(name), 'must be lower-case letters, digits, "-" and "_"'),
      source: v.optional(text),
      sourcetype: v.optional(text),
      host: v.optional(text),
      host_segment: v.optional(v.pipe(v.number(segment), v.integer(segment), v.notValue(0, segment))),
      tz: textThat(zoneNamed, 'must be a zone such as "Europe/Berlin", or an offset such as "+05:30"'),
      year: v.optional(v.pipe(v.number(year), v.integer(year), v.minValue(1970, year), v.maxValue(2199, year))),
      time_format: textThat(
        (format) => new TimeFormat(format).text.includes('%'),
        'must be a strptime format, such as "%d/%m/%Y %H:%M:%S"',
      ),
      time_field: v.optional(text),
      line_breaker: textThat(RegExp, 'must be a regular expression'),
      encoding: textThat((label) => new TextDecoder(label), 'must be an encoding such as "windows-1252"'),
    },
    'must be tables, each headed [[source]]',
  );
  const quantity = (parse: (text: string) => number | undefined, message: string): OptionalText =>
    v.optional(v.custom<string>((value) => typeof value === 'string' && parse(value) !== undefined, message));
  const age = quantity(parseAge, 'must be an age such as "90min", "12h", "30d", "6mon" or "1y"');
  const size = quantity(parseSize, 'must be a size such as "500MB" or "2GiB"');
  const folder = textThat((path) => !isUrl(path), 'must be a folder; S3 is named by "remote"');
  const flag = v.optional(v.boolean('must be true or false, without quotes'));
  const perIndex = 'must be in a table headed [index.NAME], or [index."*"] for every index';
  // Valibot's object schemas would accept an array too.
  const single = <T>(table: Valibot.GenericSchema<T>): Valibot.GenericSchema<T> =>
    v.pipe(
      v.custom<T>((value) => !Array.isArray(value), perIndex),
      table,
    );
  const index = v.strictObject(
    {
      merge: flag,
      cold_after: age,
      max_warm_size: size,
      cold_path: folder,
      remote: textThat(parseRemoteUrl, 'must be a URL such as "s3://bucket/prefix", with no credentials in it'),
      remote_after: age,
      frozen_after: age,
      max_size: size,
      frozen_path: folder,
      delete_instead_of_freezing: flag,
    },
    perIndex,
  );
  const indexName = v.pipe(
    v.string(),
    v.check((name) => name === '*' || INDEX_NAME.test(name), 'cannot be the name of an index'),
  );
  const knowledge = knowledgeEntries(v);
  const perApp = 'must be a table headed [app.NAME]';
  return v.strictObject({
    index: v.optional(single(v.record(indexName, single(index), perIndex))),
    cache_size: size,
    source: v.optional(v.array(source, 'must be headed [[source]], in double brackets')),
    alert: v.optional(alertsSchema(v)),
    ...knowledge,
    app: v.optional(v.record(v.string(), v.strictObject(knowledge, perApp), perApp)),
  });
}

function succeeds(attempt: () => unknown): boolean {
  try {
    return Boolean(attempt());
  } catch {
    return false;
  }
}
