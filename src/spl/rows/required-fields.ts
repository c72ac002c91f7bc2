/** Which fields the rest of a pipeline reads. Only those are extracted from events. */

/** `*` among them stands for all that an event shows. The others still matter: `date_hour` is there only if named. */
export type RequiredFields = ReadonlySet<string>;

export const NO_FIELDS: RequiredFields = new Set();
export const ALL_FIELDS: RequiredFields = new Set(['*']);

export function requiresAll(needs: RequiredFields): boolean {
  return needs.has('*');
}

export function namedIn(needs: RequiredFields): string[] {
  return [...needs].filter((name) => name !== '*');
}

/** A name with a wildcard needs every field. */
export function requiring(names: Iterable<string>, besides: RequiredFields = NO_FIELDS): RequiredFields {
  const added = Array.from(names, (name) => (name.includes('*') ? '*' : name)).filter((name) => !besides.has(name));
  return added.length === 0 ? besides : new Set([...besides, ...added]);
}

export function requiringAll(besides: RequiredFields): RequiredFields {
  return requiring(ALL_FIELDS, besides);
}

/** For fields that a command always overwrites or removes, so that their earlier values do not matter. */
export function notRequiring(names: Iterable<string>, needs: RequiredFields): RequiredFields {
  const dropped = new Set(names);
  return new Set([...needs].filter((name) => name === '*' || !dropped.has(name)));
}
