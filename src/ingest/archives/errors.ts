/** The errors that stop a packed file from being read to its end. `unpack` turns each into a notice. */

/** Data that is corrupt or unsupported. The message is one sentence: the cause, then the remedy. */
export class UnpackError extends Error {}

export class TruncatedError extends UnpackError {}

/** A limit was exceeded. This stops the whole file, whereas other errors stop only the layer that has them. */
export class LimitError extends UnpackError {}

/** A few bytes follow a complete archive. The format's own tool ignores them, so their notice is not a problem. */
export class HarmlessTrailer extends UnpackError {}

/** More trailing bytes than this may be the rest of a damaged archive, so they are reported as a problem. */
export const MAX_TRAILER_BYTES = 64 * 1024;

export function cutShort(format: string): TruncatedError {
  return new TruncatedError(
    `The ${format} data is cut short, so only the part before the cut was read; try again once it is whole.`,
  );
}

export function corrupt(format: string, reason: string): UnpackError {
  return new UnpackError(
    `The ${format} data is damaged (${reason}), so nothing past the damage was read; ingest a sound copy if there is one.`,
  );
}

export function badChecksum(format: string): UnpackError {
  return new UnpackError(
    `The ${format} data fails its checksum, so some of the text that was read may be wrong; compare it with a sound copy.`,
  );
}

/** The error for valid data that uses a feature which the decoder lacks. */
export function unsupported(feature: string, tool: string): UnpackError {
  return new UnpackError(`It uses ${feature}, which logidx cannot read; unpack it with ${tool} and ingest the result.`);
}

export function trailingBytes(format: string, isHarmless = false): UnpackError {
  return new (isHarmless ? HarmlessTrailer : UnpackError)(
    `Other bytes follow the ${format} data and were not read; if they are a log, move them to a file of their own.`,
  );
}
