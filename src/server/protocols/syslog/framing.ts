/** Splits a TCP stream into syslog messages, by a length before each or by the line feed after it (RFC 6587). */

import { ByteWriter, LINE_FEED } from '../../../base/bytes.js';

/** A longer line is split. A larger length prefix is treated as ordinary text. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;

const COUNT = /^([1-9]\d{0,6}) </;
const MAX_COUNT_BYTES = 9;

export class Framer {
  private readonly pending = new ByteWriter();
  /** How many bytes of the pending line have already been searched for a terminator. */
  private searched = 0;

  get hasPartialMessage(): boolean {
    return this.pending.length > 0;
  }

  /** Calls `emit` with each complete message. The message's buffer is reused after the call. */
  push(chunk: Buffer, emit: (message: Buffer) => void): void {
    const { pending } = this;
    pending.append(chunk);
    let rest = pending.view();
    for (let frame = this.frameOf(rest); frame; frame = this.frameOf(rest)) {
      emit(rest.subarray(frame.start, frame.end));
      rest = rest.subarray(frame.end);
      this.searched = 0;
    }
    pending.length = rest.copy(pending.bytes);
  }

  /** What is left when the connection ends is a message too. */
  end(emit: (message: Buffer) => void): void {
    const rest = this.pending.view();
    emit(rest.subarray(countOf(rest)?.start));
    this.pending.length = this.searched = 0;
  }

  private frameOf(bytes: Buffer): { start: number; end: number } | undefined {
    const counted = countOf(bytes);
    if (counted) return counted.end <= bytes.length ? counted : undefined;
    const limit = Math.min(bytes.length, MAX_MESSAGE_BYTES);
    // Python's handler ends each message with a NUL.
    let at = this.searched;
    while (at < limit && bytes[at] !== LINE_FEED && bytes[at] !== 0) at++;
    this.searched = at;
    if (at < limit) return { start: 0, end: at + 1 };
    return at === MAX_MESSAGE_BYTES ? { start: 0, end: at } : undefined;
  }
}

function countOf(bytes: Buffer): { start: number; end: number } | undefined {
  const count = COUNT.exec(bytes.toString('latin1', 0, MAX_COUNT_BYTES))?.[1];
  if (count === undefined || Number(count) > MAX_MESSAGE_BYTES) return undefined;
  return { start: count.length + 1, end: count.length + 1 + Number(count) };
}
