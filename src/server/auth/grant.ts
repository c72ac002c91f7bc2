/** What a token is allowed to do. */

export type Right = 'ingest' | 'search';

export interface Grant {
  readonly name: string;
  /** `all` means both rights, and the right to write lookups and events from a search. */
  readonly can: Right | 'all';
  /** The indexes that the token may use. Absent if it may use any. */
  readonly indexes?: readonly string[];
  /** The lookups that were granted explicitly. Use `lookupsOf`, which applies the default when this is absent. */
  readonly lookups?: readonly string[];
}

export function may({ can }: Grant, right: Right): boolean {
  return can === 'all' || can === right;
}

/** Undefined means all lookups. A token limited to some indexes gets none by default: they hold data from any. */
export function lookupsOf({ indexes, lookups }: Grant): readonly string[] | undefined {
  return lookups ?? (indexes && []);
}

export function isUnlimited({ can, indexes, lookups }: Grant): boolean {
  return can === 'all' && !indexes && !lookups;
}
