/**
 * The id that a source's events carry, by which `forget` separates them from sent, imported or attached events.
 *
 *   characters  what
 *           12  random; the readings of one pipe share them
 *       0 or 8  random, for each reading of a pipe after the first
 *            6  a hash of the machine's name and the index's path, which survives the loss of the checkpoints
 *
 * Version 1 has only the first part, and a new one for each reading of a pipe.
 */

import { createHash, randomBytes } from 'node:crypto';
import { thisMachine } from '../../fields/computed-fields.js';
import type { SourceCheckpoint } from './checkpoint.js';

const SHARED_LENGTH = 12;
const VERSION_1_ID = /^[0-9a-f]{12}$/;
const tags = new Map<string, string>();

function tagOf(indexPath: string): string {
  const tag =
    tags.get(indexPath) ?? createHash('sha256').update(`${thisMachine()} ${indexPath}`).digest('hex').slice(0, 6);
  tags.set(indexPath, tag);
  return tag;
}

export function newSourceId(indexPath: string, samePipe?: SourceCheckpoint): string {
  const shared = samePipe?.id.slice(0, SHARED_LENGTH) ?? '';
  return shared + randomBytes(samePipe ? 4 : SHARED_LENGTH / 2).toString('hex') + tagOf(indexPath);
}

export function wasMadeIn(indexPath: string, id: string): boolean {
  return id.length >= SHARED_LENGTH + 6 && id.endsWith(tagOf(indexPath));
}

/** Whether an id is that of a reading of this pipe. The event must have the pipe's name as its source. */
export function isReadingOf(pipe: SourceCheckpoint, id: string): boolean {
  if (id.startsWith(pipe.id.slice(0, SHARED_LENGTH))) return true;
  return (pipe.version === 1 || pipe.hasUnrelatedIds === true) && VERSION_1_ID.test(id);
}
