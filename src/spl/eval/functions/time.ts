/** Functions of times, which are seconds since 1970. They work in the search's time zone. */

import { parseNumber } from '../../../base/text.js';
import { END_OF_YEAR_9999, MICROS_PER_SECOND, nowMicros, toMicros } from '../../../time/calendar.js';
import { relativeTime } from '../../../time/relative-time.js';
import { strftime } from '../../../time/strftime.js';
import { strptime } from '../../../time/strptime.js';
import type { ParseContext } from '../../context.js';
import { define, type FunctionDefinition, ofValues, prepared, refuse } from '../function.js';
import { mapTexts, type Type } from '../operand.js';

type Conversion = (text: string) => string | undefined;

export const TIME_FUNCTIONS: readonly FunctionDefinition[] = [
  define(
    'number',
    'now()',
    'When the search started, in whole seconds.',
    (_, { grammar }) =>
      () =>
        Math.floor(grammar.context.now / MICROS_PER_SECOND),
  ),
  ofValues('number', 'time()', 'The present moment, with six decimals.', () => secondsText(nowMicros())),
  ofTime('string', 'strftime(TIME, FORMAT)', 'Writes a time by a format such as "%Y-%m-%d %H:%M:%S".', timeWriter),
  ofTime(
    'number',
    'strptime(TEXT, FORMAT)',
    'Reads a time by a format, and is null if the text does not fit it.',
    timeReader,
  ),
  ofTime('number', 'relative_time(TIME, OFFSET)', 'Moves and snaps a time, as "-1d@d" does in earliest.', timeMover),
];

function ofTime(
  type: Type,
  syntax: string,
  summary: string,
  prepare: (how: string, context: ParseContext) => Conversion,
): FunctionDefinition {
  return define(type, syntax, summary, ([subject, how], call) => {
    const conversionFor = prepared(how, call, (text) => prepare(text, call.grammar.context));
    return (row) => {
      const convert = conversionFor(row);
      return convert && mapTexts(subject.evaluate(row), convert);
    };
  });
}

export function timeWriter(format: string, { zone }: ParseContext): Conversion {
  return (text) => {
    const micros = microsOf(text);
    return micros === undefined ? undefined : strftime(format, micros, zone);
  };
}

/** Compiles `strptime`. Text after the time is ignored. */
export function timeReader(format: string, { now, zone }: Pick<ParseContext, 'now' | 'zone'>): Conversion {
  const read = strptime(format, now, zone);
  return (text) => {
    const micros = read(text);
    return micros === undefined ? undefined : secondsText(micros);
  };
}

function timeMover(offset: string, { now, zone }: ParseContext): Conversion {
  // Splunk reads "1d" as "+1d", and "0" as no change.
  const steps = offset
    .trim()
    .replace(/^[+-]?0$/, 'now')
    .replace(/^\d/, '+$&');
  if (relativeTime(now, steps, zone) === undefined)
    refuse(`"${offset}" is not a relative time.`, 'Write one such as "-15m" or "-1d@d".');
  return (text) => {
    const from = microsOf(text);
    const micros = from === undefined ? undefined : relativeTime(from, steps, zone);
    return micros === undefined ? undefined : secondsText(micros);
  };
}

function microsOf(text: string): number | undefined {
  const seconds = parseNumber(text);
  return seconds !== undefined && Math.abs(seconds) < END_OF_YEAR_9999 ? toMicros(seconds) : undefined;
}

function secondsText(micros: number): string {
  return (micros / MICROS_PER_SECOND).toFixed(6);
}
