/** The contract of a rule that gives fields, and what a rule can use. */

import { LogidxError } from '../base/errors.js';
import type { Definition, Definitions, FieldRule } from '../config/definitions.js';
import type { ParseContext, StoreAccess } from '../spl/context.js';
import type { Expression } from '../spl/eval/index.js';
import type { Derivation, FieldSet } from './derivation.js';

export interface KnowledgeContext extends ParseContext {
  readonly store: Pick<StoreAccess, 'readLookup' | 'lookupDefinition' | 'mayReadLookup' | 'expectLookup'>;
}

export interface Rule {
  /** The fields that it gives. */
  readonly names: readonly string[];
  /** The derivation of one of them. `before` is that field without this rule. */
  derive(name: string, before: Derivation, inputs: FieldSet): Derivation;
}

export type Named = Pick<Definitions, 'sourcetypeNames' | 'sourceNames' | 'eventTypes' | 'tags'>;

export type Alias = FieldRule['aliases'][number];

/** All that pruning needs of an expression. */
export type Shape = Pick<Expression, 'fields' | 'outcomes'>;

/** The build gives each built-in calculation its shape, so that a search parses it only to work out a value. */
export interface Calculation extends Definition {
  readonly shape?: Shape;
}

export type BuiltInRule = (Alias | Calculation) & {
  /** Every alias comes before every calculation. */
  readonly place: number;
  /** The number of its `[[fields]]` table. */
  readonly scope: number;
  readonly overwrites: boolean;
};

/** Adds a definition's file and line to an error. */
export function defined<T>(origin: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof LogidxError) || (error.code === 'BAD_CONFIG' && error.cause === DEFINED)) throw error;
    throw new LogidxError('BAD_CONFIG', {
      message: `${origin}: ${error.message}`,
      remedy: error.remedy,
      cause: DEFINED,
    });
  }
}

/** Marks an error that already names its line, which is that of the innermost definition. */
const DEFINED = 'a definition';

export function refuseDefinition(message: string, remedy: string): never {
  throw new LogidxError('BAD_CONFIG', { message, remedy });
}
