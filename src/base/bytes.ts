/** Byte codecs shared by the file formats. Integers are little-endian; a varint is LEB128, up to 2^53. */

export const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;

/** A space or a tab. */
export function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x09;
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Copies to or from shared memory. There `set` and `copy` move a byte at a time, whereas `fill` is a memcpy. */
export function copyShared(source: Uint8Array, target: Buffer, at: number): void {
  if (source.length > 0) target.fill(source, at, at + source.length);
}

export class ByteWriter {
  /** Hot loops call `reserve`, then write here and advance `length` themselves. */
  bytes: Buffer;
  length = 0;

  constructor(capacity = 1024) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
  }

  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }

  u8(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  u16(value: number): void {
    this.reserve(2);
    this.length = this.bytes.writeUInt16LE(value, this.length);
  }

  u32(value: number): void {
    this.reserve(4);
    this.length = this.bytes.writeUInt32LE(value, this.length);
  }

  f64(value: number): void {
    this.reserve(8);
    this.length = this.bytes.writeDoubleLE(value, this.length);
  }

  varint(value: number): void {
    this.reserve(8);
    let rest = value;
    while (rest >= 0x80) {
      this.bytes[this.length++] = (rest & 0x7f) | 0x80;
      rest = Math.floor(rest / 0x80);
    }
    this.bytes[this.length++] = rest;
  }

  /** Writes a signed varint: the magnitude, doubled, plus one if negative. The magnitude can be up to 2^52. */
  signed(value: number): void {
    this.varint(value < 0 ? -value * 2 + 1 : value * 2);
  }

  append(source: Uint8Array): void {
    this.reserve(source.length);
    this.bytes.set(source, this.length);
    this.length += source.length;
  }

  /** The bytes written so far. The next write may change or move them. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}

/** Reads bytes without checking bounds, so their checksum must have been verified first. */
export class ByteReader {
  readonly bytes: Buffer;
  position: number;

  constructor(bytes: Buffer, position = 0) {
    this.bytes = bytes;
    this.position = position;
  }

  get atEnd(): boolean {
    return this.position >= this.bytes.length;
  }

  u8(): number {
    return this.bytes[this.position++];
  }

  u32(): number {
    this.position += 4;
    return this.bytes.readUInt32LE(this.position - 4);
  }

  f64(): number {
    this.position += 8;
    return this.bytes.readDoubleLE(this.position - 8);
  }

  varint(): number {
    let byte = this.bytes[this.position++];
    let value = byte & 0x7f;
    for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.bytes[this.position++];
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  signed(): number {
    const value = this.varint();
    return value % 2 === 1 ? (1 - value) / 2 : value / 2;
  }

  take(count: number): Buffer {
    this.position += count;
    return this.bytes.subarray(this.position - count, this.position);
  }
}

/** How many bits of a 32-bit word are set. */
export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
