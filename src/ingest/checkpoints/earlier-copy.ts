/**
 * Tells whether a text is the start of a longer log, whose marks it has.
 *
 * Its last lines come after its last mark. They are checked against the log's line hashes, or else against the log's
 * own file, as far as the next mark vouches for that.
 */

import { CHUNK_BYTES, type SourceBytes } from '../decode/log-bytes.js';
import type { LinkGuard } from '../discover/link-guard.js';
import type { KnownSource } from './checkpoint.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { agreesWith, DIGEST_LENGTH, Fingerprinter, LINE_MARKS_LENGTH, MARK_LENGTH } from './fingerprint.js';
import { fileOf, hashUpTo, reread } from './reread.js';

/** Finding a member again unpacks all those before it, so one pass does that only so often. */
const MAX_ARCHIVE_REREADS = 64;
const MIN_STEP_BYTES = 4096;

export class EarlierCopies {
  private archiveRereads = 0;

  constructor(
    private readonly checkpoints: CheckpointStore,
    private readonly links: LinkGuard,
  ) {}

  /** Call before each pass over the files. */
  startPass(): void {
    this.archiveRereads = 0;
  }

  /** From the checkpoint alone. Undefined if that cannot tell. */
  byHashes(text: Fingerprinter, source: KnownSource): boolean | undefined {
    if (text.length === markedLength(text, source) || source.starts?.includes(text.digest)) return true;
    const linesAgree = this.linesAgree(text, source);
    return linesAgree && text.length > text.wholeLines.length ? undefined : linesAgree;
  }

  /** Undefined if no file is known to hold the log any more. */
  async byOriginal(text: Fingerprinter, source: KnownSource, mayUnpack: boolean): Promise<boolean | undefined> {
    for (const name of source.alsoAt ? [source.name, source.alsoAt] : [source.name]) {
      if (fileOf(name) !== name && (!mayUnpack || this.archiveRereads++ >= MAX_ARCHIVE_REREADS)) continue;
      const answer = await reread(this.links, name, source, (bytes) => compare(text, source, bytes));
      if (answer !== undefined) return answer;
    }
    return undefined;
  }

  /** How much of the text the checkpoint shows to be the log's. */
  provenLength(text: Fingerprinter, source: KnownSource): number {
    return this.linesAgree(text, source) ? text.wholeLines.length : markedLength(text, source);
  }

  private linesAgree(text: Fingerprinter, source: KnownSource): boolean | undefined {
    const isMarked = text.wholeLines.length <= markedLength(text, source);
    return isMarked ? undefined : this.checkpoints.lineHashes.starts(source.id, text.wholeLines);
  }
}

function markedLength(text: Fingerprinter, { fingerprint }: KnownSource): number {
  return fingerprint.digest ? text.markedLength : text.lineMarkedLength;
}

/** Undefined if the bytes are not the log's. */
async function compare(
  text: Fingerprinter,
  { fingerprint }: KnownSource,
  bytes: SourceBytes,
): Promise<boolean | undefined> {
  const original = new Fingerprinter();
  if (!(await hashUpTo(original, bytes, text.length))) return undefined;
  const isSame = original.digest === text.digest;
  const nextMarkEnd = Math.max(text.marks.length + MARK_LENGTH, DIGEST_LENGTH);
  const hasNextMark = fingerprint.digest !== undefined || nextMarkEnd <= LINE_MARKS_LENGTH;
  while (original.length < fingerprint.length) {
    const step = Math.min(Math.max(original.length - text.length, MIN_STEP_BYTES), CHUNK_BYTES);
    const hasMore = await hashUpTo(original, bytes, Math.min(original.length + step, fingerprint.length));
    if (hasNextMark && original.marks.length >= nextMarkEnd)
      return agreesWith(fingerprint, original.marks.slice(0, nextMarkEnd)) ? isSame : undefined;
    if (!hasMore) return undefined;
  }
  return original.equals(fingerprint) ? isSame : undefined;
}
