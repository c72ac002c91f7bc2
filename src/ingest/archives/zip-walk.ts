/** Reads a zip from front to back by its local headers, for when the central directory is damaged or out of reach. */

import { cutShort } from './errors.js';
import { type Member, type SkippedMember, startsWith } from './format.js';
import { BoundedInput, drain, type Input } from './input.js';
import type { Budget } from './limits.js';
import { FLAG, MAGIC, memberOf, readLocalHeader, type ZipEntry } from './zip-entry.js';

/** A data descriptor follows a member whose size was unknown in advance: magic, CRC-32, packed size and size. */
const DESCRIPTOR_MAGIC = Buffer.from('PK\x07\x08', 'latin1');
const DESCRIPTOR = { checksum: 4, packedBytes: 8, bytesToMatch: 12, bytes: 16, wideBytes: 24 };

export async function* walkZip(input: Input, budget: Budget): AsyncGenerator<Member | SkippedMember> {
  const mark = await input.peek(MAGIC.localHeader.length);
  if (MAGIC.splitMarks.includes(mark.toString('latin1'))) await input.skip(mark.length);
  while (!startsWith(await input.peek(MAGIC.directory.length), MAGIC.directory)) {
    const entry = await readLocalHeader(input);
    const sizesFollow = entry.flags & FLAG.sizesFollow;
    const body = sizesFollow ? new UpToDescriptor(input, entry) : new BoundedInput(input, entry.packedBytes, 'zip');
    yield memberOf(entry, body, budget);
    await drain(body);
  }
  // Reading to the end verifies the checksum of any compression around the zip.
  await drain(input);
}

/** A member's data, up to a descriptor that states the right size. A second loop resumes where the first stopped. */
class UpToDescriptor implements AsyncIterable<Buffer> {
  private length = 0;
  private hasEnded = false;

  constructor(
    private readonly input: Input,
    private readonly entry: ZipEntry,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while (!this.hasEnded) {
      const head = await this.input.peek(DESCRIPTOR.bytesToMatch);
      if (!this.mayBeDescriptor(head, 0)) yield await this.takeData();
      else if (head.length < DESCRIPTOR.bytesToMatch) throw cutShort('zip');
      else await this.takeDescriptor();
    }
  }

  /** Takes bytes up to the next offset at which a descriptor may start. */
  private async takeData(): Promise<Buffer> {
    const chunk = (await this.input.next()) as Buffer;
    let end = chunk.indexOf(DESCRIPTOR_MAGIC[0], 1);
    while (end >= 0 && !this.mayBeDescriptor(chunk, end)) end = chunk.indexOf(DESCRIPTOR_MAGIC[0], end + 1);
    if (end < 0) end = chunk.length;
    this.input.unread(chunk.subarray(end));
    this.length += end;
    return chunk.subarray(0, end);
  }

  /** Whether the bytes at `at` match a descriptor. If they end too soon to decide, the answer is true. */
  private mayBeDescriptor(bytes: Buffer, at: number): boolean {
    if (!DESCRIPTOR_MAGIC.every((byte, i) => byte === (bytes[at + i] ?? byte))) return false;
    if (at + DESCRIPTOR.bytesToMatch > bytes.length) return true;
    return bytes.readUInt32LE(at + DESCRIPTOR.packedBytes) === (this.length + at) % 2 ** 32;
  }

  /** Nothing says reliably whether a descriptor's sizes have 32 or 64 bits, so this looks for the header after it. */
  private async takeDescriptor(): Promise<void> {
    const ahead = await this.input.peek(DESCRIPTOR.bytes + MAGIC.directory.length);
    const is32Bit = [MAGIC.localHeader, MAGIC.directory].some((magic) => startsWith(ahead, magic, DESCRIPTOR.bytes));
    this.entry.checksum = ahead.readUInt32LE(DESCRIPTOR.checksum);
    await this.input.skip(is32Bit ? DESCRIPTOR.bytes : DESCRIPTOR.wideBytes);
    this.hasEnded = true;
  }
}
