import { detached } from '../../base/text.js';
import type { SequentialStage } from '../command.js';
import { TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, type Row, setField } from '../rows/row.js';
import { visibleFieldTest } from '../rows/wildcards.js';
import type { MemoryScope } from '../runtime/memory.js';
import { addTerm, type ExactSum, emptySum, total } from '../stats/exact-sum.js';
import { STATE_BYTES } from '../stats/summary.js';
import type { CommandDefinition } from './definition.js';

export const addcoltotals: CommandDefinition = {
  name: 'addcoltotals',
  syntax: 'addcoltotals [labelfield=] [label=Total] [FIELD...]',
  summary: 'Adds a last row with the sum of each column.',
  example: '* | stats count BY host | addcoltotals labelfield=host',
  parse(args) {
    const options = args.options({ labelfield: TEXT, label: TEXT });
    const patterns = args.fields();
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring(patterns.length > 0 ? patterns : ['*'], after),
      start: ({ memory }) => columnTotals(memory, visibleFieldTest(patterns), options, (row) => row, []),
    };
  },
};

export function eachNumber(
  row: Row,
  isSummed: (field: string) => boolean,
  use: (field: string, number: number) => void,
): void {
  for (const [field, value] of row) {
    const number = isSummed(field) ? numberOf(value) : undefined;
    if (number !== undefined) use(field, number);
  }
}

export function columnTotals(
  scope: MemoryScope,
  isSummed: (field: string) => boolean,
  { labelfield, label = 'Total' }: { readonly labelfield?: string; readonly label?: string },
  change: (row: Row) => Row,
  added: readonly string[],
): SequentialStage {
  const memory = scope.account('a row of totals', 'List the fields to sum.');
  const sums = new Map<string, ExactSum>();
  const add = (field: string, number: number): void => {
    if (!sums.has(field)) {
      memory.add(STATE_BYTES + field.length);
      sums.set(detached(field), emptySum());
    }
    addTerm(sums.get(field) as ExactSum, number);
  };
  return {
    async *run(input) {
      let hasRows = false;
      for await (const page of input) {
        for (const row of page) eachNumber(change(row), isSummed, add);
        hasRows ||= page.length > 0;
        yield page;
      }
      const last: Row = new Map();
      for (const [field, sum] of sums) setField(last, field, total(sum));
      if (labelfield !== undefined) last.set(labelfield, label);
      if (hasRows) yield [last];
    },
    columns: adding(labelfield === undefined ? added : [...added, labelfield]),
  };
}
