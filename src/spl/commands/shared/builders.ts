/** Builders for the common shapes of command, so that a definition only has to supply its own logic. */

import { ownName, visibleName } from '../../../fields/event-fields.js';
import type { Clause } from '../../../match/clause.js';
import type { Columns, GeneratingCommand, Pipeline, StreamingCommand } from '../../command.js';
import { type RequiredFields, requiring, requiringEdited } from '../../rows/required-fields.js';
import { type Row, setField, type Value } from '../../rows/row.js';

/** A command that changes each row in place. */
export function changing(
  requiredFields: (after: RequiredFields) => RequiredFields,
  change: (row: Row) => void,
  columns?: (before: readonly string[]) => Columns,
): StreamingCommand {
  const step = (row: Row, emit: (row: Row) => void): void => {
    change(row);
    emit(row);
  };
  return {
    kind: 'streaming',
    keepsEachRow: true,
    requiredFields,
    start: () => ({ step, columns: columns && ((before) => before && columns(before)) }),
  };
}

/** A command that edits the values of fields in place, and so needs no field that later commands do not. */
export function editing(fields: readonly string[], change: (row: Row) => void): StreamingCommand {
  return changing((after) => requiringEdited(fields, after), change);
}

/** A command that keeps some rows, and changes none. */
export function filtering(
  fields: readonly string[],
  impliedClause: Clause,
  keeps: (row: Row) => boolean | undefined,
): StreamingCommand {
  const step = (row: Row, emit: (row: Row) => void): void => {
    if (keeps(row)) emit(row);
  };
  return {
    kind: 'streaming',
    impliedClause,
    requiredFields: (after) => requiring(fields, after),
    start: () => ({ step }),
  };
}

/** A command that extracts fields from the value of `input`. As in an event, it never overwrites a default field. */
export function extracting(
  input: string,
  extract: (value: Value, row: Row) => Iterable<readonly [string, Value | undefined]>,
): StreamingCommand {
  return changing(
    (after) => requiring([input, ...Array.from(after, ownName)], after),
    (row) => {
      const value = row.get(input);
      if (value === undefined) return;
      for (const [name, found] of extract(value, row)) setField(row, row.has(name) ? visibleName(name) : name, found);
    },
    () => undefined,
  );
}

/** A generating command that abbreviates a search. */
export function expandingTo(pipeline: Pipeline): GeneratingCommand {
  return {
    kind: 'generating',
    expandsTo: pipeline,
    start(environment) {
      const output = environment.run(pipeline);
      return { columns: output.columns, run: () => output };
    },
  };
}
