/** The arguments of `lookup`, which an automatic lookup shares. */

import { type Arguments, BOOLEAN } from '../../parse/arguments.js';
import { parseLookupName } from '../shared/lookup-name.js';

/** A column of the lookup file, and the row field that it is matched with or written to. */
export interface Pair {
  readonly column: string;
  readonly field: string;
  /** True for OUTPUTNEW, which fills only a field that is null. */
  readonly isNew: boolean;
}

export interface LookupCall {
  readonly name: string;
  readonly keys: readonly Pair[];
  /** Empty for all the other columns, which `isNew` then applies to. */
  readonly outputs: readonly Pair[];
  readonly isNew: boolean;
}

export function parseLookupCall(args: Arguments): LookupCall {
  args.options({ local: BOOLEAN, update: BOOLEAN });
  const name = parseLookupName(args);
  const keys = parsePairs(args, false);
  if (keys.length === 0) args.fail('lookup needs a column to match here.');
  const outputs: Pair[] = [];
  let isNew = false;
  while (!args.atEnd()) {
    isNew = !args.keyword('output') && args.keyword('outputnew');
    outputs.push(...parsePairs(args, isNew));
  }
  return { name, keys, outputs, isNew };
}

export function fieldsOf(pairs: readonly Pair[]): string[] {
  return pairs.map(({ field }) => field);
}

function parsePairs(args: Arguments, isNew: boolean): Pair[] {
  const pairs: Pair[] = [];
  while (!args.atEnd() && !args.sees('output') && !args.sees('outputnew')) {
    const column = args.required('a column');
    pairs.push({ column, field: args.keyword('as') ? args.required('a field') : column, isNew });
  }
  return pairs;
}
