/**
 * The bytes of one layer of a packed file. Nothing is read until it is asked for, so a reader may stop at any point.
 * Damage ends the bytes quietly, which lets the layers inside give up all that they hold.
 */

import { cutShort, Damage, Leftover, MAX_LEFTOVER_BYTES } from './damage.js';

export interface InputOptions {
  /** Whether a read can wait for a writer, as on a pipe. */
  readonly mayWait: boolean;
  onDamage?(damage: Damage): void;
}

const ZEROS = Buffer.alloc(4096);

export class Input implements AsyncIterable<Buffer> {
  /** Whether damage has been met, perhaps past bytes that are still to be taken. */
  isDamaged = false;
  readonly mayWait: boolean;
  private readonly source: AsyncIterator<Buffer>;
  /** The next to be read is last. */
  private returned: Buffer[] = [];
  private hasEnded = false;
  private isReading = false;

  constructor(
    chunks: AsyncIterable<Buffer>,
    private readonly options: InputOptions,
  ) {
    this.source = chunks[Symbol.asyncIterator]();
    this.mayWait = options.mayWait;
  }

  /** Between one byte and `most`, or undefined at the end. */
  async next(most = Number.POSITIVE_INFINITY): Promise<Buffer | undefined> {
    const chunk = this.returned.pop() ?? (await this.pull());
    if (!chunk || chunk.length <= most) return chunk;
    this.unread(chunk.subarray(most));
    return chunk.subarray(0, most);
  }

  unread(chunk: Buffer): void {
    if (chunk.length > 0) this.returned.push(chunk);
  }

  /** Fewer than `length` bytes only at the end. */
  async take(length: number): Promise<Buffer> {
    const chunks = await this.gather(length);
    return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
  }

  /** Throws if there are not that many. */
  async demand(length: number, format: string): Promise<Buffer> {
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

  /** Like `take`, but leaves the chunks apart. */
  async gather(length: number): Promise<Buffer[]> {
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

  /** Passes over padding, and says whether anything follows it. */
  async skipZeros(): Promise<boolean> {
    for (let chunk = await this.next(ZEROS.length); chunk; chunk = await this.next(ZEROS.length)) {
      if (chunk.equals(ZEROS.subarray(0, chunk.length))) continue;
      this.unread(chunk.subarray(chunk.findIndex((byte) => byte !== 0)));
      return true;
    }
    return false;
  }

  /** Whether no more remains than a tool may leave after an archive. */
  async isNearEnd(): Promise<boolean> {
    return (await this.peek(MAX_LEFTOVER_BYTES + 1)).length <= MAX_LEFTOVER_BYTES;
  }

  /** Leaving the loop early does not close the input. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let chunk = await this.next(); chunk; chunk = await this.next()) yield chunk;
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    this.returned = [];
    const closing = this.source.return?.();
    // It would queue behind that read, which on a quiet pipe may never finish.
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
      if (!(error instanceof Damage)) throw error;
      this.isDamaged = !(error instanceof Leftover);
      this.options.onDamage?.(error);
    } finally {
      this.isReading = false;
    }
    this.hasEnded = true;
    return undefined;
  }
}

/** The next so many bytes of an input: the body of a member. A second loop over it goes on where the first stopped. */
export class Stretch implements AsyncIterable<Buffer> {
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

/** Passes over what a member's reader left of its body. */
export async function drain(body: AsyncIterable<Buffer>): Promise<void> {
  for await (const _ of body);
}
