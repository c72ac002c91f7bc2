/** The ages, sizes and folders that settings are given in. */

const HOUR = 3600;
const DAY = 24 * HOUR;
/** A bare "m" is left out: taking months for minutes would freeze or delete far too much. */
const SECONDS: readonly (readonly [RegExp, number])[] = [
  [/^(?:s|secs?|seconds?)$/, 1],
  [/^(?:mins?|minutes?)$/, 60],
  [/^(?:h|hrs?|hours?)$/, HOUR],
  [/^(?:d|days?)$/, DAY],
  [/^(?:w|weeks?)$/, 7 * DAY],
  [/^(?:mon|months?)$/, 31 * DAY],
  [/^(?:y|yrs?|years?)$/, 366 * DAY],
];

function split(text: string): [amount: number, unit: string] {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  return [Number(amount), unit];
}

/** Gives microseconds. */
export function parseAge(text: string): number | undefined {
  const [amount, unit] = split(text);
  const seconds = SECONDS.find(([spellings]) => spellings.test(unit))?.[1];
  return seconds && amount * seconds * 1e6;
}

/** Settings for folders refuse a URL, which as a path would silently name a folder on this machine. */
export const isUrl = (text: string): boolean => /^[a-z][a-z0-9+]+:\/\//i.test(text);

/** Gives bytes. GB is 1000³, and GiB, Gi and G are 1024³. */
export function parseSize(text: string): number | undefined {
  const [amount, unit] = split(text);
  if (!/^(?:b|[kmgt]i?b?)$/.test(unit)) return undefined;
  return Math.floor(amount * (/^.b$/.test(unit) ? 1000 : 1024) ** 'bkmgt'.indexOf(unit[0]));
}
