/** The level that a JSON object declares under one of the usual keys, at its top. */

import type { Spelling } from '../format.js';
import { followsProse } from '../level/header.js';
import { keysOf, LEVEL_KEY, type Level, levelNamed, SCALES, type Scale } from '../level/names.js';
import { embeddedJsonStart, jsonField } from './fields.js';

const MEMBER = new RegExp(
  String.raw`"(${LEVEL_KEY}|@l|@level|levelno|severity_?number|priority|s)"\s*:\s*"?(\w{1,20})(?=["\s,}])`,
  'gi',
);
/** A fast path for the commonest form: the key "level", after at most two plain strings. */
const USUAL = /\{(?:"\w+":"[^"\\]*",){0,2}"level":"(\w+)"/y;
/** Limits the keys that are tried, because nested objects may hold any number of them and each costs a walk. */
const MAX_TRIES = 8;

interface NumberedKey {
  readonly key: string;
  readonly scale: Scale;
  /** Text that the object must have too. */
  readonly mark?: string;
}

/** A number means nothing without its key: 40 is a warning to pino, and an error to Python. */
const NUMBERED_KEYS: readonly NumberedKey[] = [
  { key: 'level', scale: SCALES.pino },
  { key: 'level', scale: SCALES.syslogSeverity, mark: '"short_message"' },
  { key: 'levelno', scale: SCALES.python },
  { key: 'PRIORITY', scale: SCALES.syslogSeverity },
  { key: 'severity', scale: SCALES.syslogSeverity },
  { key: 'severityNumber', scale: SCALES.openTelemetry },
  { key: 'SeverityNumber', scale: SCALES.openTelemetry },
  { key: 'severity_number', scale: SCALES.openTelemetry },
];

/** Serilog's compact format leaves the level out when it is Information. */
const SERILOG_OPENING = '{"@t":';

export function levelInJson(text: string, start = text.indexOf('{')): Level | undefined {
  USUAL.lastIndex = start;
  const usual = levelNamed(USUAL.exec(text)?.[1] ?? '');
  if (usual) return usual;
  MEMBER.lastIndex = start;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const member = MEMBER.exec(text);
    if (!member) break;
    const [, key, value] = member;
    const level = levelOfMember(text, key, value);
    if (!level) continue;
    const isPlainlyAtTop = text.lastIndexOf('{', member.index) === start && text[member.index - 1] !== '\\';
    const isQuotedWhole = text[MEMBER.lastIndex] === '"' || text[MEMBER.lastIndex - value.length - 1] !== '"';
    if (isPlainlyAtTop ? isQuotedWhole : [key, `log.${key}`].some((path) => jsonField(text, start, path) === value))
      return level;
  }
  return text.startsWith(SERILOG_OPENING, start) && !text.includes('"@l"') ? 'info' : undefined;
}

function levelOfMember(text: string, key: string, value: string): Level | undefined {
  if (value.charCodeAt(0) <= 0x39) {
    const fits = (known: NumberedKey): boolean => known.key === key && known.scale.has(value);
    return NUMBERED_KEYS.find((known) => fits(known) && text.includes(known.mark ?? ''))?.scale.get(value);
  }
  // MongoDB's severity is "s", which others use for anything.
  return key.length > 1 || text.includes('"$date"') ? levelNamed(value) : undefined;
}

/** An object that ends a sentence, as in `Received reply {"level":"error"}`, says nothing of the event's own level. */
export function levelInEmbeddedJson(message: string): Level | null | undefined {
  const start = embeddedJsonStart(message);
  return start < 0 ? undefined : (!followsProse(message, start) && levelInJson(message, start)) || null;
}

export function jsonSpellings(level: Level): Spelling[] {
  const numbered = NUMBERED_KEYS.map(({ key, scale, mark }) => ({ anyOf: keysOf(scale, level), beside: mark ?? key }));
  // Serilog's "@t" is the token "t".
  return [...numbered, { anyOf: level === 'info' ? ['t'] : [] }];
}
