/**
 * Chooses a source's encoding before it is opened. Decoded differently, a known source would look new and be stored
 * twice, so it keeps the encoding that it was first read in, whatever encoding is given.
 */

import type { KnownSource } from '../checkpoints/checkpoint.js';
import type { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { holds } from '../checkpoints/reread.js';
import type { LinkGuard } from '../discover/link-guard.js';

/** The most earlier sources to compare with, since each costs a reading of the file. */
const MAX_TRIED = 16;

/** `own` is the source that this very file held last time. */
export async function encodingOfFile(
  checkpoints: CheckpointStore,
  links: LinkGuard,
  path: string,
  given: string | undefined,
  own: KnownSource | undefined,
): Promise<string | undefined> {
  if (own && given === undefined) return own.settings.encoding;
  const others = own ? [own] : checkpoints.withRotatedName(path, (other) => other !== given).slice(-MAX_TRIED);
  for (const source of others.reverse()) {
    const { encoding } = source.settings;
    if (encoding === given || !(await holds(links, path, source))) continue;
    // Text that is all ASCII so far reads the same in both.
    const isSameText = given !== undefined && (await holds(links, path, { ...source, settings: { encoding: given } }));
    return isSameText ? given : encoding;
  }
  return given;
}

/** A member is not unpacked twice to compare it, so it overrides a given encoding only if its archive is unchanged. */
export function encodingOfMember(
  checkpoints: CheckpointStore,
  name: string,
  given: string | undefined,
  isArchiveUnchanged: boolean,
): string | undefined {
  if (given !== undefined && !isArchiveUnchanged) return given;
  const source = checkpoints.withRotatedName(name, (other) => other !== given).findLast((other) => other.name === name);
  return source ? source.settings.encoding : given;
}
