/** Decides how each path is read, from the options and the store's rules. */

import { basename } from 'node:path';
import type Picomatch from 'picomatch';
import { refuseOption } from '../base/errors.js';
import { requirePackage } from '../base/package.js';
import type { SourceRule } from '../config/config.js';
import { DEFAULT_INDEX } from '../store/store-folder.js';
import { TimeFormat } from '../time/time-format.js';
import { zoneNamed } from '../time/zone.js';
import type { IngestOptions, ReadOptions } from './options.js';

export interface Settings extends ReadOptions {
  readonly index?: string;
  readonly lineBreaker?: string;
}

type RuleSettings = Omit<SourceRule, 'path'>;

const MAX_NAME_LENGTH = 1000;
const ARCHIVE_NAME = /\.(?:zip|t(?:ar(?:\.\w+)?|gz|bz2?|xz|zst))$/i;

/** A glob that does not start at the root may start at any folder of the path. */
export function globTest(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const anywhere = (glob: string): string =>
    (/^(?:\/|\*\*|\w:)/.test(glob) ? glob : `**/${glob.replace(/^\.\//, '')}`).replace(/\/$/, '');
  // Picomatch reads parentheses as a group, and a name such as `app (1).log` has them as text.
  const patterns = globs
    .flatMap((glob) => [glob, glob.replace(/[()]/g, '[$&]')])
    .map(anywhere)
    .flatMap((glob) => [glob, `${glob}/**`]);
  const test = requirePackage<typeof Picomatch>('picomatch')(patterns, { dot: true });
  return (path) => test(path.replaceAll('!/', '/').replaceAll('\\', '/'));
}

export class SettingsByPath {
  /** A key that changes whenever the globs would choose other members of an archive. */
  readonly filterKey: string;
  private readonly given: Settings;
  private readonly rules: readonly { readonly fits: (path: string) => boolean; readonly settings: RuleSettings }[];
  private readonly isIncluded: (path: string) => boolean;
  readonly isExcluded: (path: string) => boolean;

  constructor(options: IngestOptions, rules: readonly SourceRule[]) {
    const { index, source, sourcetype, host, tz, year, timeFormat, timeField, encoding } = options;
    const { include = [], exclude = [] } = options;
    this.given = defined({ index, source, sourcetype, host, tz, year, timeFormat, timeField, encoding });
    validate(this.given);
    if ([...include, ...exclude].includes('')) refuseOption('A glob cannot be empty.', 'Give one such as "*.log".');
    this.rules = rules.map(({ path, ...settings }) => ({ fits: globTest([path]), settings: defined(settings) }));
    this.isIncluded = include.length === 0 ? () => true : globTest(include);
    this.isExcluded = globTest(exclude);
    this.filterKey = JSON.stringify([include, exclude]);
  }

  /** Later rules replace earlier ones, and options replace all. */
  for(path: string): Settings {
    const fromRules = this.rules.filter(({ fits }) => fits(path)).map(({ settings }) => withHost(settings, path));
    return Object.assign({}, ...fromRules, this.given);
  }

  indexFor(path: string): string {
    return this.for(path).index ?? DEFAULT_INDEX;
  }

  /** The `source` of a log's events. */
  sourceFor(name: string): string {
    return this.for(name).source ?? name;
  }

  wantsSource(name: string): boolean {
    return this.isIncluded(name) && !this.isExcluded(name);
  }

  /** An archive is opened for the members that may be wanted. */
  wantsFile(path: string): boolean {
    return this.wantsSource(path) || (ARCHIVE_NAME.test(basename(path)) && !this.isExcluded(path));
  }
}

export const SETTINGS_DIFFER =
  'It was read with other settings, and stored events do not change. To read it again, run "logidx forget" on it first.';

/** Whether any setting that is given now would have read a source another way. */
export function differsFrom({ index: _index, ...given }: Settings, earlier: Settings): boolean {
  return Object.entries(given).some(([name, value]) => value !== earlier[name as keyof Settings]);
}

/** A path that has no such part keeps the host that it would have had. */
function withHost({ hostSegment, ...settings }: RuleSettings, path: string): Settings {
  const segments = hostSegment
    ? path
        .replace(/^\w:/, '')
        .split(/!?[\\/]/)
        .filter(Boolean)
    : [];
  const host = hostSegment && segments.at(hostSegment > 0 ? hostSegment - 1 : hostSegment);
  return host ? { ...settings, host } : settings;
}

function defined<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

function validate({ source, sourcetype, host, tz, year, timeFormat, timeField, encoding }: Settings): void {
  zoneNamed(tz);
  if (timeFormat !== undefined && !new TimeFormat(timeFormat).text.includes('%')) {
    refuseOption(
      `The time format "${timeFormat}" has no directive.`,
      'Use strptime directives, as in "%d/%m/%Y %H:%M:%S".',
    );
  }
  if (timeField === '') refuseOption('The time field cannot be empty.', 'Give the name of a key or column.');
  if (year !== undefined && !(Number.isInteger(year) && year >= 1970 && year < 2200)) {
    refuseOption(`The year cannot be ${year}.`, 'Give four digits, from 1970 on.');
  }
  if ([source, sourcetype, host].some((name) => name === '' || (name?.length ?? 0) > MAX_NAME_LENGTH)) {
    refuseOption(
      'A host, source or source type must have from 1 to 1,000 characters.',
      'Give another, or leave it to be detected.',
    );
  }
  try {
    new TextDecoder(encoding);
  } catch {
    refuseOption(`"${encoding}" is not a known encoding.`, 'Give one such as utf-16le, windows-1252 or shift_jis.');
  }
}
