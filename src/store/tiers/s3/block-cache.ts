/**
 * A cache of blocks on disk, shared by threads and processes without a lock.
 *
 * It is a fixed number of slots, each a file, so it cannot outgrow its size. A block can be in any of a few slots that
 * its key picks, and takes the place of another if they are all full. A slot is a u32 CRC-32 of the rest, the SHA-256
 * of the key, and the block. So a torn or damaged one is only a miss.
 */

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { systemCode } from '../../../base/errors.js';
import { type FileSystem, readWholeFile, withFile } from '../../../base/file-system.js';
import { unlessFailing } from '../../probe.js';

/** A search reads many short ranges of a journal, so larger blocks would mostly fetch bytes that it does not need. */
export const CACHE_BLOCK_BYTES = 16 * 1024;
/** With its header, a block takes one more page of the disk. */
const SLOT_BYTES = CACHE_BLOCK_BYTES + 4096;
const DIGEST_AT = 4;
const BLOCK_AT = DIGEST_AT + 32;
const SLOTS_PER_KEY = 8;

export class BlockCache {
  private readonly slots: number;

  constructor(
    private readonly files: FileSystem,
    private readonly folder: string,
    maxBytes: number,
  ) {
    this.slots = Math.floor(maxBytes / SLOT_BYTES);
  }

  get(key: string): Buffer | undefined {
    const digest = digestOf(key);
    for (const path of this.pathsFor(digest)) {
      const slot = this.read(path);
      if (!slot) break;
      const isHit = slot.subarray(DIGEST_AT, BLOCK_AT).equals(digest);
      if (isHit && slot.readUInt32LE(0) === crc32(slot.subarray(DIGEST_AT))) return slot.subarray(BLOCK_AT);
    }
    return undefined;
  }

  /** Errors are ignored, since a full or read-only disk only costs the caching. */
  async put(key: string, block: Buffer): Promise<void> {
    const digest = digestOf(key);
    const paths = this.pathsFor(digest);
    if (paths.length === 0) return;
    const isFree = (path: string): boolean => {
      const slot = this.read(path);
      // A larger slot was left by an earlier release, and is of no use.
      return !slot || slot.length > SLOT_BYTES || slot.subarray(DIGEST_AT, BLOCK_AT).equals(digest);
    };
    const path = paths.find(isFree) ?? paths[Math.floor(Math.random() * paths.length)];
    const slot = Buffer.concat([Buffer.alloc(DIGEST_AT), digest, block]);
    slot.writeUInt32LE(crc32(slot.subarray(DIGEST_AT)));
    try {
      this.files.makeFolder(this.folder);
      await withFile(this.files, path, 'create', (file) => file.write(0, slot));
    } catch (error) {
      if (!systemCode(error)) throw error;
    }
  }

  /** Removes the slots that are left from a larger cache size. */
  trim(): void {
    for (const name of this.files.list(this.folder))
      if (Number(name) >= this.slots) this.files.remove(join(this.folder, name));
  }

  private pathsFor(digest: Buffer): string[] {
    return Array.from({ length: Math.min(SLOTS_PER_KEY, this.slots) }, (_, i) =>
      join(this.folder, String(digest.readUInt32LE(i * 4) % this.slots)),
    );
  }

  private read(path: string): Buffer | undefined {
    return unlessFailing(() => readWholeFile(this.files, path));
  }
}

function digestOf(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}
