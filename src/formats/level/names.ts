/** The six levels, and the words and numbers that logs have for them. */

export const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'] as const;
export type Level = (typeof LEVELS)[number];

/** Each word is one token, in lower case, so that the index can look it up. */
export const LEVEL_WORDS: Readonly<Record<Level, readonly string[]>> = {
  trace: ['trace', 'trc', 'trce', 'finer', 'finest', 'verbose', 'vrb', 'silly', 't', 'v'],
  debug: ['debug', 'dbg', 'dbug', 'debu', 'fine', 'debug1', 'debug2', 'debug3', 'debug4', 'debug5', 'd'],
  info: ['info', 'inf', 'information', 'informational', 'notice', 'note', 'log', 'system', 'i'],
  warn: ['warn', 'warning', 'wrn', 'w'],
  error: ['error', 'err', 'eror', 'erro', 'severe', 'fail', 'e'],
  fatal: ['fatal', 'ftl', 'fata', 'critical', 'crit', 'alert', 'emerg', 'emergency', 'panic', 'dpanic', 'f'],
};

const usualCases = (word: string): string[] => [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)];

/** Each word in lower case, in capitals, and with a capital. */
export const LEVEL_BY_WORD: ReadonlyMap<string, Level> = new Map(
  LEVELS.flatMap((level) => LEVEL_WORDS[level].flatMap(usualCases).map((word) => [word, level] as const)),
);

export const LONGEST_LEVEL_WORD = 13;

/** A pattern for the names of the JSON keys, columns and `key=value` pairs that hold a level, in any case. */
export const LEVEL_KEY = '(?:log[._-]?)?level(?:_?name|displayname)?|lvl|severity(?:_?text)?';
const IS_LEVEL_KEY = new RegExp(`^(?:${LEVEL_KEY})$`, 'i');
export const isLevelKey = (key: string): boolean => key === 'level' || IS_LEVEL_KEY.test(key);

export function levelNamed(word: string): Level | undefined {
  return LEVEL_BY_WORD.get(word) ?? LEVEL_BY_WORD.get(word.toLowerCase());
}

/** The level that the first group of a regex names, if the regex matches. */
export function levelCaptured(pattern: RegExp, text: string): Level | undefined {
  return levelNamed(pattern.exec(text)?.[1] ?? '');
}

/** Levels by the numbers or marks that a format writes for them. */
export type Scale = ReadonlyMap<string, Level>;

export const keysOf = (scale: Scale, level: Level): string[] =>
  [...scale.keys()].filter((key) => scale.get(key) === level);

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
} as const;
