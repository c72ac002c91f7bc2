/** Reads a zip from front to back by the header of each member, for when the directory at its end cannot be had. */

import { cutShort } from './damage.js';
import { type Member, startsWith, type Unread } from './format.js';
import { drain, type Input, Stretch } from './input.js';
import type { Budget } from './limits.js';
import {
  DIRECTORY_MAGIC,
  FLAG,
  LOCAL_HEADER_MAGIC,
  memberOf,
  readLocalHeader,
  SPLIT_MARKS,
  type ZipEntry,
} from './zip-entry.js';

/** After the data of a member whose size was not known in time: this, the CRC-32, the packed size, and the size. */
const DESCRIPTOR_MAGIC = Buffer.from('PK\x07\x08', 'latin1');
const DESCRIPTOR = { checksum: 4, packedBytes: 8, enoughToTell: 12, bytes: 16, wideBytes: 24 };

export async function* walkZip(input: Input, budget: Budget): AsyncGenerator<Member | Unread> {
  const mark = await input.peek(LOCAL_HEADER_MAGIC.length);
  if (SPLIT_MARKS.includes(mark.toString('latin1'))) await input.skip(mark.length);
  while (!startsWith(await input.peek(DIRECTORY_MAGIC.length), DIRECTORY_MAGIC)) {
    const entry = await readLocalHeader(input);
    const body =
      entry.flags & FLAG.sizesFollow ? new UpToDescriptor(input, entry) : new Stretch(input, entry.packedBytes, 'zip');
    yield memberOf(entry, body, budget);
    await drain(body);
  }
  // Reading to the end checks any compression around the zip.
  await drain(input);
}

/** A member's data, which ends at a descriptor that gives the right size. A second loop goes on where the first stopped. */
class UpToDescriptor implements AsyncIterable<Buffer> {
  private length = 0;
  private hasEnded = false;

  constructor(
    private readonly input: Input,
    private readonly entry: ZipEntry,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while (!this.hasEnded) {
      const head = await this.input.peek(DESCRIPTOR.enoughToTell);
      if (!this.mayBeDescriptor(head, 0)) yield await this.takeData();
      else if (head.length < DESCRIPTOR.enoughToTell) throw cutShort('zip');
      else await this.takeDescriptor();
    }
  }

  /** Up to the next place where a descriptor may start. */
  private async takeData(): Promise<Buffer> {
    const chunk = (await this.input.next()) as Buffer;
    let end = chunk.indexOf(DESCRIPTOR_MAGIC[0], 1);
    while (end >= 0 && !this.mayBeDescriptor(chunk, end)) end = chunk.indexOf(DESCRIPTOR_MAGIC[0], end + 1);
    if (end < 0) end = chunk.length;
    this.input.unread(chunk.subarray(end));
    this.length += end;
    return chunk.subarray(0, end);
  }

  /** As far as the bytes go. */
  private mayBeDescriptor(bytes: Buffer, at: number): boolean {
    if (!DESCRIPTOR_MAGIC.every((byte, i) => byte === (bytes[at + i] ?? byte))) return false;
    if (at + DESCRIPTOR.enoughToTell > bytes.length) return true;
    return bytes.readUInt32LE(at + DESCRIPTOR.packedBytes) === (this.length + at) % 2 ** 32;
  }

  /** Nothing says reliably whether its sizes have 32 bits or 64, but a header comes next. */
  private async takeDescriptor(): Promise<void> {
    const ahead = await this.input.peek(DESCRIPTOR.bytes + DIRECTORY_MAGIC.length);
    const isNarrow = [LOCAL_HEADER_MAGIC, DIRECTORY_MAGIC].some((magic) => startsWith(ahead, magic, DESCRIPTOR.bytes));
    this.entry.checksum = ahead.readUInt32LE(DESCRIPTOR.checksum);
    await this.input.skip(isNarrow ? DESCRIPTOR.bytes : DESCRIPTOR.wideBytes);
    this.hasEnded = true;
  }
}
