/** Layouts whose level a walk over the header's words would miss: it is glued to its neighbours, or follows a bare word. */

import { type Level, levelNamed } from './names.js';

const DATE_AND_TIME = String.raw`[\d./-]{10}[ T]\d\d:\d\d:\d\d`;
const SHOUTED = '([A-Z]{3,8})';

const AFTER_DATE = [
  // Python's "%(asctime)s:%(levelname)s:", also with commas or semicolons, and Sling's "*ERROR*".
  String.raw`(?:[.,]\d+)?(?:[:,;]| \*)${SHOUTED}[:,;*]`,
  // Python's "%(asctime)s %(name)s %(levelname)s". The comma tells it from a time before plain prose.
  String.raw`,\d{3} (?!(?:trace|debug|info|warn|warning|error|fatal|critical) )[a-z]+ (DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL) `,
];

const LAYOUT = new RegExp(
  `^(?:${[
    `${DATE_AND_TIME}(?:${AFTER_DATE.join('|')})`,
    // glog, with or without the year.
    String.raw`([IWEF])(?:20\d\d)?[01]\d{3} \d\d:`,
    // Chromium.
    String.raw`\[[\d:]{0,20}\d{4}/\d{6}\.\d+:${SHOUTED}:`,
    String.raw`(?:\[[^\]\n]{1,60}\] )?PHP (?:(Fatal) error|Parse (error)):`,
    'npm (ERR|WARN|error|warn|notice)[! ]',
  ].join('|')})`,
);

/** Whatever its log_line_prefix puts after the zone. */
const POSTGRES = new RegExp(
  String.raw`^${DATE_AND_TIME}(?:\.\d+)? [A-Z+\d-]{3,5}[ :](?:\S{0,199}[^\s:] ){0,2}?(?:\S{0,200}:)?(LOG|NOTICE|WARNING|ERROR|FATAL|PANIC): {2}`,
);

export function levelInLayout(text: string): Level | undefined {
  const word = LAYOUT.exec(text)?.findLast(Boolean) ?? (text.includes(':  ') ? POSTGRES.exec(text)?.[1] : undefined);
  return word === undefined ? undefined : levelNamed(word);
}
