/** The fields that one search adds to those that events have: those of the user's definitions, and `matched`. */

import { type Definitions, NO_DEFINITIONS } from '../../config/definitions.js';
import type { Clause } from '../../match/clause.js';

/** It is plain data, so that a worker can extract the same fields. */
export interface AddedFields {
  readonly definitions: Definitions;
  /** The list of `--terms-from`. */
  readonly terms?: readonly string[];
}

export const NO_ADDED_FIELDS: AddedFields = { definitions: NO_DEFINITIONS };

export const MATCHED = 'matched';

/** Added to the clause of a search that has a list of terms. */
export const HAS_MATCHED: Clause = { kind: 'field', field: MATCHED, comparison: '=', value: '*', matchCase: false };
