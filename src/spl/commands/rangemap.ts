import { type Arguments, TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { fromValues, numberOf, valuesOf } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

const BOUNDS = /=\s*("?)(-?\d*\.?\d+)\s*-\s*(-?\d*\.?\d+)\1/y;

interface NamedRange {
  readonly name: string;
  readonly low: number;
  readonly high: number;
}

export const rangemap: CommandDefinition = {
  name: 'rangemap',
  syntax: 'rangemap field=FIELD [NAME=LOW-HIGH]... [default=TEXT]',
  summary:
    'Sets "range" to the name of each range that holds the number, both ends included; else to the default, None.',
  example: '* | rangemap field=status fine=200-399 refused=400-499 default=fault',
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({ field: TEXT, default: TEXT });
    const ranges: NamedRange[] = [];
    while (!args.atEnd()) ranges.push(parseRange(args));
    const {
      field = args.fail('rangemap needs field= to say which number to read.', start),
      default: otherwise = 'None',
    } = options;
    return changing(
      (after) => requiring([field], after),
      (row) => {
        const numbers = valuesOf(row.get(field)).flatMap((text) => numberOf(text) ?? []);
        const names = ranges
          .filter(({ low, high }) => numbers.some((number) => number >= low && number <= high))
          .map(({ name }) => name);
        row.set('range', fromValues([...new Set(names)]) ?? otherwise);
      },
      adding(['range']),
    );
  },
};

function parseRange(args: Arguments): NamedRange {
  const start = args.next();
  const name = args.word();
  const [, , low, high] = args.cursor.match(BOUNDS) ?? [];
  if (name === undefined || !(Number(low) <= Number(high)))
    args.fail('A range is needed here, lower end first, as in slow=500-2000.', start);
  return { name, low: Number(low), high: Number(high) };
}
