import { formatCount } from '../../base/text.js';
import type { OptionType } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { FIELD_BYTES, keptValue, type Row, setField, type Value, valueBytes } from '../rows/row.js';
import { pagesOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

const MAX_DISTANCE = 10_000;

const DISTANCES: OptionType<readonly number[]> = {
  expected: `a number from 1 to ${formatCount(MAX_DISTANCE)}, or a range such as 1-3`,
  read(text) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
    const [from, to] = [Number(first), Number(last)];
    if (!(from >= 1 && from <= to && to <= MAX_DISTANCE)) return undefined;
    return Array.from({ length: to - from + 1 }, (_, i) => from + i);
  },
};

export const autoregress: CommandDefinition = {
  name: 'autoregress',
  aliases: ['ar'],
  syntax: 'autoregress FIELD [AS NAME] [p=1 | p=FIRST-LAST]',
  summary: 'Copies into each row the value that a field had p rows before, by default as FIELD_p1 and so on.',
  example: 'error | timechart count | autoregress count p=1-2',
  parse(args) {
    const options = args.options({ p: DISTANCES });
    const field = args.required('a field');
    const start = args.next();
    const name = args.keyword('as') ? args.required('a name') : undefined;
    args.end();
    const { p: distances = [1] } = options;
    if (name !== undefined && distances.length > 1) args.fail('AS names one field, and this p makes several.', start);
    const targets = distances.map((distance) => name ?? `${field}_p${distance}`);
    const size = distances[distances.length - 1];
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([field], after),
      start: ({ memory }) => ({
        columns: adding(targets),
        async *run(input) {
          const held = memory.account('autoregress', 'Give it a smaller p.');
          const ring = new Array<Value | undefined>(size);
          let at = 0;
          function* filled(page: readonly Row[]): Generator<Row> {
            for (const own of page) {
              // A copy, so that the input page does not keep every widened row alive.
              const row = new Map(own);
              const value = row.get(field);
              for (const [i, distance] of distances.entries())
                setField(row, targets[i], ring[(at + size - distance) % size]);
              held.add(bytesOf(value) - bytesOf(ring[at]));
              ring[at] = value === undefined ? undefined : keptValue(value);
              at = (at + 1) % size;
              yield row;
            }
          }
          for await (const page of input) yield* pagesOf(filled(page));
        },
      }),
    };
  },
};

function bytesOf(value: Value | undefined): number {
  return value === undefined ? 0 : FIELD_BYTES + valueBytes(value);
}
