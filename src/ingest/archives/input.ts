/**
 * A pull reader over one layer of a packed file. Nothing is read until it is asked for, so a caller may stop anywhere.
 * Corruption goes to `onError` and looks like the end of the input, so the inner layers still yield all that they have.
 */

import { cutShort, HarmlessTrailer, MAX_TRAILER_BYTES, UnpackError } from './errors.js';

export interface InputOptions {
  /** Whether a read can wait for a writer, as on a pipe. */
  readonly mayWait: boolean;
  onError?(damage: UnpackError): void;
}

const ZEROS = Buffer.alloc(4096);

export class Input implements AsyncIterable<Buffer> {
  /** Whether the source has failed. Bytes from before the failure may still be waiting to be read. */
  isDamaged = false;
  readonly mayWait: boolean;
  private readonly source: AsyncIterator<Buffer>;
  /** A stack of the chunks that were put back by `unread`. */
  private pushedBack: Buffer[] = [];
  private hasEnded = false;
  private isReading = false;

  constructor(
    chunks: AsyncIterable<Buffer>,
    private readonly options: InputOptions,
  ) {
    this.source = chunks[Symbol.asyncIterator]();
    this.mayWait = options.mayWait;
  }

  /** Returns from 1 to `maxBytes` bytes, or undefined at the end. */
  async next(maxBytes = Number.POSITIVE_INFINITY): Promise<Buffer | undefined> {
    const chunk = this.pushedBack.pop() ?? (await this.pull());
    if (!chunk || chunk.length <= maxBytes) return chunk;
    this.unread(chunk.subarray(maxBytes));
    return chunk.subarray(0, maxBytes);
  }

  unread(chunk: Buffer): void {
    if (chunk.length > 0) this.pushedBack.push(chunk);
  }

  /** Returns `length` bytes, or fewer if the input ends first. */
  async take(length: number): Promise<Buffer> {
    const chunks = await this.takeChunks(length);
    return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
  }

  /** Like `take`, but throws if the input ends first. */
  async takeExactly(length: number, format: string): Promise<Buffer> {
    const bytes = await this.take(length);
    if (bytes.length < length) throw cutShort(format);
    return bytes;
  }

  async peek(length: number): Promise<Buffer> {
    const first = await this.next();
    if (first) this.unread(first);
    if (first && first.length >= length) return first.subarray(0, length);
    const head = await this.take(length);
    this.unread(head);
    return head;
  }

  /** Like `take`, but does not concatenate the chunks. */
  async takeChunks(length: number): Promise<Buffer[]> {
    const chunks: Buffer[] = [];
    for (let left = length; left > 0; ) {
      const chunk = await this.next(left);
      if (!chunk) break;
      chunks.push(chunk);
      left -= chunk.length;
    }
    return chunks;
  }

  async skip(length: number): Promise<void> {
    for (let left = length; left > 0; ) {
      const chunk = await this.next(left);
      if (!chunk) return;
      left -= chunk.length;
    }
  }

  /** Skips zero padding, and returns whether anything follows it. */
  async skipZeros(): Promise<boolean> {
    for (let chunk = await this.next(ZEROS.length); chunk; chunk = await this.next(ZEROS.length)) {
      if (chunk.equals(ZEROS.subarray(0, chunk.length))) continue;
      this.unread(chunk.subarray(chunk.findIndex((byte) => byte !== 0)));
      return true;
    }
    return false;
  }

  /** Whether the remaining bytes are few enough to be harmless after an archive. */
  async isNearEnd(): Promise<boolean> {
    return (await this.peek(MAX_TRAILER_BYTES + 1)).length <= MAX_TRAILER_BYTES;
  }

  /** Leaving the loop early does not close the input. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let chunk = await this.next(); chunk; chunk = await this.next()) yield chunk;
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    this.pushedBack = [];
    const closing = this.source.return?.();
    // `return` queues behind a pending read, which on a quiet pipe may never finish. So it is not awaited then.
    if (this.isReading) closing?.catch(() => {});
    else await closing;
  }

  private async pull(): Promise<Buffer | undefined> {
    this.isReading = true;
    try {
      while (!this.hasEnded) {
        const { done, value } = await this.source.next();
        if (done) break;
        if (value.length > 0) return value;
      }
    } catch (error) {
      if (!(error instanceof UnpackError)) throw error;
      this.isDamaged = !(error instanceof HarmlessTrailer);
      this.options.onError?.(error);
    } finally {
      this.isReading = false;
    }
    this.hasEnded = true;
    return undefined;
  }
}

/** The next `left` bytes of an input, such as a member's body. A second loop resumes where the first stopped. */
export class BoundedInput implements AsyncIterable<Buffer> {
  constructor(
    private readonly input: Input,
    private left: number,
    private readonly format: string,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while (this.left > 0) {
      const chunk = await this.input.next(this.left);
      if (!chunk) throw cutShort(this.format);
      this.left -= chunk.length;
      yield chunk;
    }
  }
}

export async function drain(body: AsyncIterable<Buffer>): Promise<void> {
  for await (const _ of body);
}
