/** The level that a JSON object declares under one of the usual keys, at its top or in a known place below. */

import type { Spelling } from '../format.js';
import { followsProse } from '../level/header.js';
import { LEVEL_KEY, type Level, levelNamed, SCALES } from '../level/names.js';
import { keyedSpellings, levelOfValue } from '../level/values.js';
import { isForeign } from '../logfmt/foreign.js';
import { embeddedJsonStart, jsonField } from './fields.js';

const OWN_KEYS = String.raw`${LEVEL_KEY}|@l|@level|levelno|level_value|(?:otel\.log\.)?severity[._]?number|sev|s|messageType|pri(?="\s*:\s*"?\d)`;
/** These hold a level only in a record that declares no other. Datadog's is `status`. */
const WEAK_KEYS = String.raw`priority|status(?="\s*:\s*"[a-z]{4})|L`;
/** The groups are a key of either kind, and then a string, a number or the brace of an object. */
const MEMBER = new RegExp(
  String.raw`"(?:(${OWN_KEYS})|(${WEAK_KEYS}))"\s*:\s*(?:"([^"]{1,40})"|(\d{1,9})(?=[\s,}])|\{)`,
  'gi',
);
/** A fast path for the commonest forms: the key "level" after at most two plain strings, and pino's first two keys. */
const USUAL = /\{(?:(?:"\w+":"[^"\\]*",){0,2}"level":"(\w+)"|"level":(\d0),"time":)/y;
/** Limits the keys that are tried, because nested objects may hold any number of them and each costs a walk. */
const MAX_TRIES = 8;

/** Besides ECS's `log`, the objects whose level is the record's own: Google Cloud's, Logstash's, Windows' and the like. */
const OWN_OBJECTS = ['jsonPayload', '@fields', 'winlog', 'System', 'Event.System'];
/** Where the word is if a level is an object, as it is for log4net, NLog, log4js and loguru. */
const NAME_KEYS = ['name', 'Name', 'levelStr', 'text'];
const NAMED_OBJECTS = ['record', 'log.syslog', 'otel.log'];
const DATADOG_STATUS = /^(?:trace|debug|info|notice|warn|warning|error|critical|alert|emergency)$/i;
const DATADOG_KEYS = ['service', 'ddsource', 'ddtags', 'host', 'hostname'];

/** Serilog's compact format leaves the level out when it is Information. */
const SERILOG_OPENING = '{"@t":';

export function levelInJson(text: string, start = text.indexOf('{')): Level | undefined {
  return (
    usualLevel(text, start) ??
    levelInMembers(text, start) ??
    levelInKibanaTags(text, start) ??
    (text.startsWith(SERILOG_OPENING, start) && !text.includes('"@l"') ? 'info' : undefined)
  );
}

export function usualLevel(text: string, start: number): Level | undefined {
  USUAL.lastIndex = start;
  const usual = USUAL.exec(text);
  return usual ? (usual[1] ? levelNamed(usual[1]) : SCALES.pino.get(usual[2])) : undefined;
}

/** Kibana 6 and 7 put the level among a record's tags. */
function levelInKibanaTags(text: string, start: number): Level | undefined {
  if (!text.startsWith('{"type":"', start) || !text.includes('"tags":[')) return undefined;
  if (!/^(?:log|error)$/.test(String(jsonField(text, start, 'type')))) return undefined;
  const tags = [jsonField(text, start, 'tags{}') ?? []].flat();
  return levelNamed(tags.find((tag) => /^(?:trace|debug|info|warning|error|fatal)$/.test(tag)) ?? '');
}

function levelInMembers(text: string, start: number): Level | undefined {
  const hasKey = (key: string): boolean => text.includes(`"${key}"`);
  let weak: Level | undefined;
  MEMBER.lastIndex = start;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const member = MEMBER.exec(text);
    if (!member) break;
    const key = member[1] ?? member[2];
    const value = member[3] ?? member[4];
    if (value === undefined) {
      weak ??= member[1] && key.length > 1 ? levelInObject(text, start, key) : undefined;
      continue;
    }
    const level = member[1] || mayBeLevel(key, value, hasKey) ? levelOfValue(key, value, hasKey) : undefined;
    if (!level) continue;
    const isPlainlyAtTop = text.lastIndexOf('{', member.index) === start && text[member.index - 1] !== '\\';
    const isUnder = (path: string): boolean => levelAt(text, start, path, key, hasKey) === level;
    if (isPlainlyAtTop || isUnder(key) || isUnder(`log.${key}`)) {
      if (member[1] || key === 'PRIORITY') return level;
      weak ??= level;
    } else if (
      member[1] ? objectsIn(text, OWN_OBJECTS).some((path) => isUnder(`${path}.${key}`)) : isDatadogs(key, isUnder)
    ) {
      weak = level;
    }
  }
  return weak;
}

function mayBeLevel(key: string, value: string, hasKey: (key: string) => boolean): boolean {
  // In development, zap names its level L and its message M.
  if (key.length === 1) return key === 'L' && hasKey('M');
  if (key.length > 'status'.length) return true;
  return key === 'status' && DATADOG_STATUS.test(value) && hasKey('message') && DATADOG_KEYS.some(hasKey);
}

/** Datadog's API and its exports put the record in an object. */
function isDatadogs(key: string, isUnder: (path: string) => boolean): boolean {
  return key === 'status' && (isUnder('attributes.status') || isUnder('content.status'));
}

function levelInObject(text: string, start: number, key: string): Level | undefined {
  for (const path of [key, ...objectsIn(text, NAMED_OBJECTS).map((object) => `${object}.${key}`)]) {
    for (const name of NAME_KEYS) {
      const level = text.includes(`"${name}"`) ? levelAt(text, start, `${path}.${name}`, key) : undefined;
      if (level) return level;
    }
  }
  return undefined;
}

/** The paths that the text may have. */
const objectsIn = (text: string, paths: readonly string[]): string[] =>
  paths.filter((path) => text.includes(`"${path.slice(path.lastIndexOf('.') + 1)}"`));

function levelAt(
  text: string,
  start: number,
  path: string,
  key: string,
  hasKey?: (key: string) => boolean,
): Level | undefined {
  const value = jsonField(text, start, path);
  return typeof value === 'string' ? levelOfValue(key, value, hasKey) : undefined;
}

/** An object that ends a sentence, as in `Received reply {"level":"error"}`, says nothing of the event's own level. */
export function levelInEmbeddedJson(message: string): Level | null | undefined {
  const start = embeddedJsonStart(message);
  if (start < 0) return undefined;
  return (!followsProse(message, start) && !isForeign(message, start) && levelInJson(message, start)) || null;
}

export function jsonSpellings(level: Level): Spelling[] {
  // Serilog's "@t" is the token "t".
  return [...keyedSpellings(level), { anyOf: level === 'info' ? ['t'] : [] }];
}
