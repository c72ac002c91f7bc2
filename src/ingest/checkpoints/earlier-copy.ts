/**
 * Decides whether a text is a prefix of a longer source whose marks it shares.
 *
 * The marks do not cover the text's last lines. Those are checked against the source's line hashes, or else against the
 * source's own file, provided that the next mark shows the file to be unchanged.
 */

import { CHUNK_BYTES, type SourceBytes } from '../decode/source-bytes.js';
import type { LinkGuard } from '../discover/link-guard.js';
import type { KnownSource } from './checkpoint.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { agreesWith, DIGEST_LENGTH, Fingerprinter, LINE_MARKS_LENGTH, MARK_LENGTH } from './fingerprint.js';
import { fileOf, hashUpTo, reread } from './reread.js';

/** Finding a member again unpacks all the members before it, so each pass may do that only this often. */
const MAX_ARCHIVE_REREADS = 64;
const MIN_STEP_BYTES = 4096;

export class EarlierCopies {
  private archiveRereads = 0;

  constructor(
    private readonly checkpoints: CheckpointStore,
    private readonly links: LinkGuard,
  ) {}

  startPass(): void {
    this.archiveRereads = 0;
  }

  /** Decides from the checkpoint alone. Returns undefined if that is not enough. */
  byHashes(text: Fingerprinter, source: KnownSource): boolean | undefined {
    if (text.length === markedLength(text, source) || source.starts?.includes(text.digest)) return true;
    const linesAgree = this.linesAgree(text, source);
    return linesAgree && text.length > text.wholeLines.length ? undefined : linesAgree;
  }

  /** Decides by reading the source's file. Returns undefined if no file is known to hold the source any more. */
  async byOriginal(text: Fingerprinter, source: KnownSource, mayUnpack: boolean): Promise<boolean | undefined> {
    for (const name of source.alsoAt ? [source.name, source.alsoAt] : [source.name]) {
      if (fileOf(name) !== name && (!mayUnpack || this.archiveRereads++ >= MAX_ARCHIVE_REREADS)) continue;
      const answer = await reread(this.links, name, source, (bytes) => compare(text, source, bytes));
      if (answer !== undefined) return answer;
    }
    return undefined;
  }

  /** How many of the text's bytes the checkpoint proves to be the source's. */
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

/** Whether the text is a prefix of the bytes. Returns undefined if the bytes are not the source's. */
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
