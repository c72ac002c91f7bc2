/** What stops a file from being read to its end. It becomes a notice, and never leaves this folder as an error. */

/** Its message is one sentence: the cause, then the remedy. */
export class Damage extends Error {}

/** The bytes ended too soon. */
export class Cut extends Damage {}

/** Stops the whole file, where other damage stops only the layer that has it. */
export class Refusal extends Damage {}

/** A few bytes after an archive that is whole. Its own tool passes over them, so they get a note and not an error. */
export class Leftover extends Damage {}

/** More than this after an archive may be the rest of it, past some damage. */
export const MAX_LEFTOVER_BYTES = 64 * 1024;

export function cutShort(format: string): Cut {
  return new Cut(
    `The ${format} data is cut short, so only the part before the cut was read; ingest it again once it is whole.`,
  );
}

export function corrupt(format: string, reason: string): Damage {
  return new Damage(
    `The ${format} data is damaged (${reason}), so nothing past the damage was read; ingest a sound copy if there is one.`,
  );
}

export function badChecksum(format: string): Damage {
  return new Damage(
    `The ${format} data fails its checksum, so some of the text that was read may be wrong; compare it with a sound copy.`,
  );
}

/** For sound data that uses something which the decoder lacks. */
export function unsupported(feature: string, tool: string): Damage {
  return new Damage(`It uses ${feature}, which logidx cannot read; unpack it with ${tool} and ingest the result.`);
}

export function trailingBytes(format: string, isHarmless = false): Damage {
  return new (isHarmless ? Leftover : Damage)(
    `Other bytes follow the ${format} data and were not read; if they are a log, move them to a file of their own.`,
  );
}
