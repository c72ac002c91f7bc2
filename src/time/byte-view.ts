/** Reads a buffer four bytes at a time. The last view is kept, since making one costs more than reading a line. */

const last: { bytes?: Buffer; view: DataView } = { bytes: undefined, view: new DataView(new ArrayBuffer(0)) };

export function viewOf(bytes: Buffer): DataView {
  if (bytes !== last.bytes) {
    last.bytes = bytes;
    last.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
  return last.view;
}

/** The first offset in `from..stop` that holds the byte, or else `stop`. `indexOf` would search past `stop`. */
export function findByte(bytes: Buffer, byte: number, from: number, stop: number): number {
  const view = viewOf(bytes);
  const repeated = Math.imul(byte, 0x01010101);
  let at = from;
  for (; at + 4 <= stop; at += 4) {
    const differences = view.getInt32(at, true) ^ repeated;
    // Taking one from each byte sets the top bit of the first that is zero, and of none before it.
    const zeros = (differences - 0x01010101) & ~differences & 0x80808080;
    if (zeros !== 0) return at + ((31 - Math.clz32(zeros & -zeros)) >> 3);
  }
  for (; at < stop; at++) if (bytes[at] === byte) return at;
  return stop;
}
