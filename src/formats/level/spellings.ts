/** The tokens that an event has if it declares a level, so that the index can narrow a search for one. */

import { NUMBERED_KEYS } from './json-level.js';
import { TYPES_WITHOUT_PRIORITY } from './level.js';
import { LEVEL_WORDS, type Level, type Scale, SYSLOG_PRIORITY } from './names.js';

export interface Spelling {
  /** The event has one of these terms. Each `?` at the end stands for one character. */
  readonly anyOf: readonly string[];
  /** And this one. */
  readonly beside?: string;
  /** And it is of none of these source types. */
  readonly notIn?: readonly string[];
}

const REDIS_ROLES = ['m', 's', 'c', 'x'];

export function levelSpellings(level: Level): Spelling[] {
  const numbersIn = (scale: Scale): string[] => [...scale.keys()].filter((number) => scale.get(number) === level);
  const isIn = (...levels: Level[]): boolean => levels.includes(level);
  return [
    { anyOf: LEVEL_WORDS[level] },
    // glog's letter and date, with or without the year.
    { anyOf: isIn('trace', 'debug') ? [] : [`${level[0]}0???`, `${level[0]}1???`, `${level[0]}20??????`] },
    { anyOf: numbersIn(SYSLOG_PRIORITY), notIn: TYPES_WITHOUT_PRIORITY },
    ...NUMBERED_KEYS.map(({ key, scale, mark }) => ({ anyOf: numbersIn(scale), beside: mark ?? key })),
    { anyOf: isIn('debug', 'info', 'warn') ? REDIS_ROLES : [] },
    // Serilog's "@t".
    { anyOf: isIn('info') ? ['t'] : [] },
  ].filter(({ anyOf }) => anyOf.length > 0);
}
