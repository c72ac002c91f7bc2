/** The six levels, and the words and numbers that logs have for them. */

export const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'] as const;
export type Level = (typeof LEVELS)[number];

/** Each word is one token, in lower case, so that the index can look it up. */
export const LEVEL_WORDS: Readonly<Record<Level, readonly string[]>> = {
  trace: ['trace', 'trc', 'trce', 'finer', 'finest', 'verbose', 'vrb', 'silly', 't', 'v'],
  debug: ['debug', 'dbg', 'dbug', 'debu', 'debg', 'fine', 'debug1', 'debug2', 'debug3', 'debug4', 'debug5', 'd'],
  info: ['info', 'inf', 'information', 'informational', 'notice', 'noti', 'note', 'log', 'system', 'i'],
  warn: ['warn', 'warning', 'wrn', 'w'],
  error: ['error', 'err', 'eror', 'erro', 'severe', 'fail', 'e'],
  fatal: ['fatal', 'ftl', 'fata', 'critical', 'crit', 'alert', 'emerg', 'emer', 'emergency', 'panic', 'dpanic', 'f'],
};

const usualCases = (word: string): string[] => [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)];

/** Each word in lower case, in capitals, and with a capital. */
export const LEVEL_BY_WORD: ReadonlyMap<string, Level> = new Map(
  LEVELS.flatMap((level) => LEVEL_WORDS[level].flatMap(usualCases).map((word) => [word, level] as const)),
);

export const isLevelField = (name: string): boolean => name === 'level' || name === '_level';

export const LONGEST_LEVEL_WORD = 13;

/** A pattern for the names of the JSON keys, columns and `key=value` pairs that hold a level, in any case. */
export const LEVEL_KEY =
  '(?:log[._-]?)?level(?:_?name|displayname)?|lvl|detected_level|entry_?type|' +
  '(?:(?:error|syslog|(?:otel[._])?log)[._]?)?severity(?:[._]?(?:text|level|name|label))?';
const IS_LEVEL_KEY = new RegExp(`^(?:${LEVEL_KEY})$`, 'i');
export const isLevelKey = (key: string): boolean => key === 'level' || IS_LEVEL_KEY.test(key);

/** Go's slog writes a level between two named ones as an offset, such as `WARN+2`. */
const WITH_OFFSET = /^(DEBUG|INFO|WARN|ERROR)[+-]\d{1,3}$/;

export function levelNamed(word: string): Level | undefined {
  return LEVEL_BY_WORD.get(word) ?? LEVEL_BY_WORD.get(WITH_OFFSET.exec(word)?.[1] ?? word.toLowerCase());
}

/** Levels by the numbers or marks that a format writes for them. */
export type Scale = ReadonlyMap<string, Level>;

export const keysOf = (scale: Scale, level: Level): string[] =>
  [...scale.keys()].filter((key) => scale.get(key) === level);

/** Makes a scale from the marks of each level, which spaces separate. */
export const scaleOf = (marks: Partial<Record<Level, string>>): Scale =>
  new Map(LEVELS.flatMap((level) => marks[level]?.split(' ').map((mark) => [mark, level] as const) ?? []));

/** A format's `spellings`, for a scale whose marks are words. */
export function spellingsOf(scale: Scale, level: Level): { anyOf: string[] }[] {
  return [{ anyOf: keysOf(scale, level).filter((mark) => levelNamed(mark) !== level) }];
}

const SEVERITIES: readonly Level[] = ['fatal', 'fatal', 'fatal', 'error', 'warn', 'info', 'info', 'debug'];
const SYSLOG_FACILITIES = 24;

function scale(count: number, entry: (i: number) => readonly [number, Level]): Scale {
  return new Map(Array.from({ length: count }, (_, i) => [String(entry(i)[0]), entry(i)[1]]));
}

export const SCALES = {
  syslogSeverity: scale(8, (i) => [i, SEVERITIES[i]]),
  syslogPriority: scale(8 * SYSLOG_FACILITIES, (i) => [i, SEVERITIES[i % 8]]),
  /** Bunyan has the same numbers. */
  pino: scale(6, (i) => [10 * (i + 1), LEVELS[i]]),
  python: scale(5, (i) => [10 * (i + 1), LEVELS[i + 1]]),
  openTelemetry: scale(24, (i) => [i + 1, LEVELS[i >> 2]]),
  /** Level 0 is "log always", which audit records have and Event Viewer shows as Information. */
  windows: scaleOf({ trace: '5', info: '0 4', warn: '3', error: '2', fatal: '1' }),
} as const;
