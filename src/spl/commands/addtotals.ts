import { BOOLEAN, TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { type RequiredFields, requiring } from '../rows/required-fields.js';
import { type Row, setField } from '../rows/row.js';
import { visibleFieldTest } from '../rows/wildcards.js';
import { addTerm, emptySum, total } from '../stats/exact-sum.js';
import { columnTotals, eachNumber } from './addcoltotals.js';
import type { CommandDefinition } from './definition.js';

export const addtotals: CommandDefinition = {
  name: 'addtotals',
  syntax: 'addtotals [row=t] [col=f] [fieldname=Total] [labelfield=] [label=Total] [FIELD...]',
  summary: "Adds the sum of each row's numbers to it and, with col=t, a last row with the sum of each column.",
  example: '* | chart count OVER host BY status | addtotals',
  parse(args) {
    const options = args.options({ row: BOOLEAN, col: BOOLEAN, fieldname: TEXT, labelfield: TEXT, label: TEXT });
    const patterns = args.fields();
    const { row: addsToRows = true, col = false, fieldname = 'Total' } = options;
    const isSummed = visibleFieldTest(patterns);
    const added = addsToRows ? [fieldname] : [];
    const withTotal = (row: Row): Row => {
      if (!addsToRows) return row;
      const sum = emptySum();
      eachNumber(row, isSummed, (_, number) => addTerm(sum, number));
      setField(row, fieldname, total(sum));
      return row;
    };
    const requiredFields = (after: RequiredFields): RequiredFields =>
      requiring(patterns.length > 0 ? patterns : ['*'], after);
    if (col) {
      const isColumn = (field: string): boolean => added.includes(field) || isSummed(field);
      return {
        kind: 'sequential',
        requiredFields,
        start: ({ memory }) => columnTotals(memory, isColumn, options, withTotal, added),
      };
    }
    return {
      kind: 'streaming',
      requiredFields,
      start: () => ({ step: (row, emit) => emit(withTotal(row)), columns: adding(added) }),
    };
  },
};
