/** Which fields the rest of a pipeline reads. Only those are extracted from events. */

export type Needs = ReadonlySet<string> | 'all';

export const NO_FIELDS: Needs = new Set();

/** A name with a wildcard needs every field. */
export function needing(names: Iterable<string>, besides: Needs = NO_FIELDS): Needs {
  const added = [...names];
  return besides === 'all' || added.some((name) => name.includes('*')) ? 'all' : new Set([...besides, ...added]);
}

export function joinNeeds(a: Needs, b: Needs): Needs {
  return a === 'all' ? 'all' : needing(a, b);
}

/** For fields that a command always overwrites or removes, so that their earlier values do not matter. */
export function notNeeding(names: Iterable<string>, needs: Needs): Needs {
  const dropped = new Set(names);
  return needs === 'all' ? 'all' : new Set([...needs].filter((name) => !dropped.has(name)));
}
