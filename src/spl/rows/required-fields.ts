/** Which fields the rest of a pipeline reads. Only those are extracted from events. */

/** Field names. `*` means every field that an event shows, but some, such as `date_hour`, exist only if named. */
export type RequiredFields = ReadonlySet<string>;

export const NO_FIELDS: RequiredFields = new Set();
export const ALL_FIELDS: RequiredFields = new Set(['*']);

export function requiresAll(required: RequiredFields): boolean {
  return required.has('*');
}

export function namedIn(required: RequiredFields): string[] {
  return [...required].filter((name) => name !== '*');
}

/** Adds names to a set of required fields. A name with a wildcard requires every field. */
export function requiring(names: Iterable<string>, besides: RequiredFields = NO_FIELDS): RequiredFields {
  const added = Array.from(names, (name) => (name.includes('*') ? '*' : name)).filter((name) => !besides.has(name));
  return added.length === 0 ? besides : new Set([...besides, ...added]);
}

export function requiringAll(besides: RequiredFields): RequiredFields {
  return requiring(ALL_FIELDS, besides);
}

/** For a command that edits these fields. If all are wanted after it, that includes those which exist only if named. */
export function requiringEdited(names: Iterable<string>, after: RequiredFields): RequiredFields {
  return requiresAll(after) ? requiring(names, after) : after;
}

/** Removes the fields that a command always overwrites or deletes, since their earlier values do not matter. */
export function notRequiring(names: Iterable<string>, required: RequiredFields): RequiredFields {
  const dropped = new Set(names);
  return new Set([...required].filter((name) => name === '*' || !dropped.has(name)));
}
