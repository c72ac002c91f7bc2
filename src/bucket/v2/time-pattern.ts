/** A way to write a timestamp, as `kernel/find-time.ts` records it: a date's style, a fraction's sign and digits, a zone. */

/** The styles of `kernel/clock.ts`. `Y` is the year and `B` the month's name, and each `#` is a digit. */
const DATES = ['', 'Y-##-##T', 'Y-##-## ', 'Y/##/## ', '##/B/Y:', 'B ## ', 'B  # ', '##/##/Y '];

export const PATTERN_BYTES = 16;

export const fractionDigits = (pattern: Buffer): number => pattern[2];

/** The timestamps of one year and month, with `#` for each digit that varies. */
export function maskedTime(pattern: Buffer, year: number, month: string): string {
  const date = DATES[pattern[0]].replace('Y', String(year)).replace('B', month);
  const fraction = pattern[2] > 0 ? String.fromCharCode(pattern[1]) + '#'.repeat(pattern[2]) : '';
  return `${date}##:##:##${fraction}${pattern.toString('latin1', 8, 8 + pattern[3])}`;
}

export function sampleTime(pattern: Buffer): string {
  return maskedTime(pattern, 2011, 'Nov').replaceAll('#', '1');
}
