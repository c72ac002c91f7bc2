import { didYouMean } from '../../base/nearest.js';
import { parseNumber } from '../../base/text.js';
import { SECONDS_PER_DAY } from '../../time/calendar.js';
import type { ParseContext } from '../context.js';
import { withErrorAt } from '../eval/error-position.js';
import { timeReader, timeWriter } from '../eval/functions/time.js';
import { add, multiply, numberValue } from '../eval/numbers.js';
import { mapTexts } from '../eval/operand.js';
import { type Arguments, TEXT } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { setField, type Value } from '../rows/row.js';
import { anyFieldTest, fillPattern, ordinaryPattern } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';
import { parseNewName } from './rename.js';
import { changing } from './shared/builders.js';

type Convert = (text: string) => Value | undefined;

const CONVERSIONS: Readonly<Record<string, (timeFormat: string, context: ParseContext) => Convert>> = {
  auto: () => orUnchanged(anyNumber),
  ctime: (format, context) => orUnchanged(timeWriter(format, context)),
  dur2sec: () => seconds,
  memk: () => kilobytes,
  mktime: (format, context) => {
    const read = timeReader(format, context);
    return (text) => parseNumber(read(text) ?? '');
  },
  mstime: () => seconds,
  none: () => (text) => text,
  num: () => anyNumber,
  rmcomma: () => (text) => text.replaceAll(',', ''),
  rmunit: () => (text) => /^[+-]?(?:\d+(?:\.\d+)?|\.\d+)/.exec(text.trim())?.[0],
};

export const convert: CommandDefinition = {
  name: 'convert',
  syntax: 'convert [timeformat="FORMAT"] FUNCTION(FIELD) [AS NAME]...',
  summary:
    'Converts fields by ctime (a time to text), mktime (back), dur2sec, mstime, memk, rmunit, rmcomma, num or auto. none exempts a field.',
  example: '* | stats max(_time) as last by host | convert timeformat="%F %T" ctime(last)',
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({ timeformat: TEXT });
    const calls = [parseCall(args)];
    while (!args.atEnd()) calls.push(parseCall(args));
    const { timeformat = '%m/%d/%Y %H:%M:%S' } = options;
    const isExempt = anyFieldTest(calls.filter(({ name }) => name === 'none').map(({ from }) => from));
    const conversions = calls.map(({ name, from, to }) => {
      const { captures, isLiteral } = ordinaryPattern(from);
      return {
        change: withErrorAt(args.cursor, start, () => CONVERSIONS[name](timeformat, args.context)),
        moves: (names: Iterable<string>): (readonly [from: string, to: string])[] =>
          (isLiteral ? [from] : [...names]).flatMap((field) => {
            const parts = isExempt(field) ? undefined : captures(field);
            return parts ? [[field, fillPattern(to, parts)] as const] : [];
          }),
      };
    });
    const sources = calls.filter(({ from, to }) => from !== to).map(({ from }) => from);
    return changing(
      (after) => requiring(sources, after),
      (row) => {
        for (const { change, moves } of conversions) {
          for (const [from, to] of moves(row.keys()))
            if (row.has(from)) setField(row, to, mapTexts(row.get(from), change));
        }
      },
      (before) =>
        joinColumns(
          before,
          conversions.flatMap(({ moves }) => moves(before).flatMap(([from, to]) => (from === to ? [] : to))),
        ),
    );
  },
};

function parseCall(args: Arguments): { name: string; from: string; to: string } {
  const { cursor } = args;
  const start = args.next();
  const name = cursor.match(/(\w+)\s*\(/y)?.[1].toLowerCase();
  if (name === undefined) {
    if (cursor.sees(/\w+\s*=/y)) args.end();
    args.fail('convert needs a conversion here, such as ctime(_time).');
  }
  if (!Object.hasOwn(CONVERSIONS, name))
    args.fail(`There is no conversion "${name}".`, start, didYouMean(name, Object.keys(CONVERSIONS)));
  const open = cursor.position - 1;
  const from = args.required('a field');
  cursor.close(')', open);
  return { name, from, to: args.keyword('as') ? parseNewName(from, args) : from };
}

function orUnchanged(change: Convert): Convert {
  return (text) => change(text) ?? text;
}

/** Parses a number that may have commas or a unit, or else a duration. */
function anyNumber(text: string): Value | undefined {
  if (parseNumber(text) !== undefined) return text;
  const digits = /^([+-]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*[a-zµ%/]*$/i.exec(text.trim())?.[1];
  return digits?.replaceAll(',', '') ?? seconds(text);
}

/** Parses `[[[D+]HH:]MM:]SS[.FFF]` to seconds. */
function seconds(text: string): Value | undefined {
  const [, sign, days = 0, clock] = /^(-?)(?:(\d+)\+)?((?:\d+:){0,2}\d+(?:\.\d+)?)$/.exec(text.trim()) ?? [];
  if (clock === undefined) return undefined;
  const sum = clock.split(':').reduce((total, part) => add(total * 60, Number(part)), 0);
  return numberValue(add(Number(days) * SECONDS_PER_DAY, sum) * (sign ? -1 : 1));
}

function kilobytes(text: string): Value | undefined {
  const [, size, unit = 'k'] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(?:i?b)?)?$/i.exec(text.trim()) ?? [];
  return numberValue(multiply(Number(size), 1024 ** 'kmgt'.indexOf(unit.toLowerCase())));
}
