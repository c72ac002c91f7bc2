/** Which fields the rest of a pipeline reads. Only those are extracted from events. */

/** `*` among them stands for all that an event shows. The others still matter: `date_hour` is there only if named. */
export type Needs = ReadonlySet<string>;

export const NO_FIELDS: Needs = new Set();
export const ALL_FIELDS: Needs = new Set(['*']);

export function needsAll(needs: Needs): boolean {
  return needs.has('*');
}

export function namedIn(needs: Needs): string[] {
  return [...needs].filter((name) => name !== '*');
}

/** A name with a wildcard needs every field. */
export function needing(names: Iterable<string>, besides: Needs = NO_FIELDS): Needs {
  const added = Array.from(names, (name) => (name.includes('*') ? '*' : name)).filter((name) => !besides.has(name));
  return added.length === 0 ? besides : new Set([...besides, ...added]);
}

export function needingAll(besides: Needs): Needs {
  return needing(ALL_FIELDS, besides);
}

/** For fields that a command always overwrites or removes, so that their earlier values do not matter. */
export function notNeeding(names: Iterable<string>, needs: Needs): Needs {
  const dropped = new Set(names);
  return new Set([...needs].filter((name) => name === '*' || !dropped.has(name)));
}
