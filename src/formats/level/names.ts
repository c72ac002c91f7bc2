/** The six levels, and the words and numbers that logs have for them. */

export const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'] as const;
export type Level = (typeof LEVELS)[number];

/** Each is one token, in lower case. */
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

export function levelNamed(word: string): Level | undefined {
  return LEVEL_BY_WORD.get(word) ?? LEVEL_BY_WORD.get(word.toLowerCase());
}

/** Levels by their numbers, as text. */
export type Scale = ReadonlyMap<string, Level>;

const SEVERITIES: readonly Level[] = ['fatal', 'fatal', 'fatal', 'error', 'warn', 'info', 'info', 'debug'];
const SYSLOG_FACILITIES = 24;

function scale(count: number, entry: (i: number) => readonly [number, Level]): Scale {
  return new Map(Array.from({ length: count }, (_, i) => [String(entry(i)[0]), entry(i)[1]]));
}

export const SYSLOG_SEVERITY: Scale = scale(8, (i) => [i, SEVERITIES[i]]);
export const SYSLOG_PRIORITY: Scale = scale(8 * SYSLOG_FACILITIES, (i) => [i, SEVERITIES[i % 8]]);
/** Bunyan's too. */
export const PINO: Scale = scale(6, (i) => [10 * (i + 1), LEVELS[i]]);
export const PYTHON: Scale = scale(5, (i) => [10 * (i + 1), LEVELS[i + 1]]);
export const OPEN_TELEMETRY: Scale = scale(24, (i) => [i + 1, LEVELS[i >> 2]]);
