/**
 * A copy of a store has its original's settings and bucket ids, so outside the store it writes one level down:
 * `FOLDER/copy-ID/INDEX/BUCKET`. Neither can then overwrite or remove what the other has put there.
 */

export const COPY_FOLDER = /^copy-[0-9a-f]{12}$/;

/** Matches the end of a location: the folder of a copy, if any, then the index and the bucket. */
const LOCATION_END = /(?:(?<=^|[\\/])copy-([0-9a-f]{12})[\\/])?([^\\/]+([\\/])[^\\/]+)$/;

/** Converts a location to the form that the copy with this id uses, or with no id, that the original uses. */
export function locationInCopy(location: string, id?: string): string {
  return location.replace(LOCATION_END, id ? `copy-${id}$3$2` : '$2');
}

/** The id of the copy that a location belongs to, if any. */
export function copyIdIn(location: string): string | undefined {
  return LOCATION_END.exec(location)?.[1];
}
