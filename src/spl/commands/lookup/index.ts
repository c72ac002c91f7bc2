import { joinColumns } from '../../rows/columns.js';
import { requiring, requiringEdited } from '../../rows/required-fields.js';
import type { CommandDefinition } from '../definition.js';
import { fieldsOf, parseLookupCall } from './call.js';
import { LookupJoin } from './join.js';

export const lookup: CommandDefinition = {
  name: 'lookup',
  syntax: 'lookup NAME COLUMN [AS FIELD]... [OUTPUT|OUTPUTNEW COLUMN [AS FIELD]...]',
  summary: "Adds fields from the matching rows of a CSV file in the store's lookups folder. Case counts.",
  example: 'error | lookup users name AS user OUTPUT team',
  parse(args) {
    const call = parseLookupCall(args);
    args.lookups.push(call.name);
    return {
      kind: 'streaming',
      requiredFields: (after) =>
        requiring(fieldsOf(call.keys), requiringEdited(fieldsOf(call.outputs.filter(({ isNew }) => isNew)), after)),
      start({ store }) {
        // The file is read at the first row, so that an earlier outputlookup in the pipeline has written it by then.
        let join: LookupJoin | undefined;
        return {
          columns: (before) => joinColumns(before, fieldsOf(join?.outputs ?? call.outputs)),
          step(row, emit) {
            join ??= new LookupJoin(call, store);
            join.fill(row);
            emit(row);
          },
        };
      },
    };
  },
};
