/** Inflates one raw deflate stream, for gzip and zip, and leaves the bytes that follow it in the input. */

import { createInflateRaw } from 'node:zlib';
import { reasonOf } from '../../base/errors.js';
import { corrupt, cutShort } from './damage.js';
import { Input } from './input.js';

/** Each chunk costs a trip to the thread pool. */
const OUTPUT_BYTES = 256 * 1024;
/** zlib drops the chunk that it was filling when it meets damage. A stream up to this long is replayed to get it. */
const MAX_REPLAY_BYTES = 16 * 1024 * 1024;
/** Each replay closes in on the damage from where the last one lost its way. */
const REPLAY_STEP_BYTES = [512, 1];

export async function* inflate(input: Input, format: string): AsyncGenerator<Buffer> {
  const pass = new Pass(input);
  yield* pass.chunks();
  if (!pass.error) return;
  if (pass.error.code === 'Z_BUF_ERROR') throw cutShort(format);

  if (pass.pieces) yield* replay(Buffer.concat(pass.pieces), pass);
  throw corrupt(format, reasonOf(pass.error));
}

/** What lies between the last chunk of the failed pass and the damage. */
async function* replay(bytes: Buffer, failed: Pass): AsyncGenerator<Buffer> {
  let last = failed;
  let given = failed.bytesOut;
  for (const step of REPLAY_STEP_BYTES) {
    last = new Pass(new Input(inSteps(bytes, last.soundBytes, step), { mayWait: false }));
    for await (const chunk of last.chunks()) {
      if (last.bytesOut <= given) continue;
      yield chunk.subarray(given - last.bytesOut);
      given = last.bytesOut;
    }
  }
}

async function* inSteps(bytes: Buffer, from: number, step: number): AsyncGenerator<Buffer> {
  yield bytes.subarray(0, from);
  for (let at = from; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
}

/** Drives zlib by hand, since a piped stream reads past the end of its data and drops its output on an error. */
class Pass {
  error: NodeJS.ErrnoException | undefined;
  /** All the input so far, until there is too much to keep. */
  pieces: Buffer[] | undefined = [];
  bytesOut = 0;
  private readonly stream = createInflateRaw({ chunkSize: OUTPUT_BYTES });
  private bytesIn = 0;
  private piece: Buffer | undefined;
  private state: 'hungry' | 'busy' | 'ended' = 'hungry';
  private wake = (): void => {};

  constructor(private readonly input: Input) {
    this.stream.on('readable', () => this.wake());
    this.stream.on('end', () => {
      if (!this.piece) this.become('ended');
    });
    this.stream.on('error', (error) => {
      this.error = error;
      this.become('ended');
    });
  }

  get soundBytes(): number {
    return this.stream.bytesWritten;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    try {
      for (;;) {
        const chunk: Buffer | null = this.stream.read();
        // Feeding first lets zlib work on another thread while the reader has the chunk.
        if (this.state === 'hungry' && !(chunk && this.input.mayWait)) await this.feed();
        else if (!chunk && this.state === 'ended') return;
        else if (!chunk) await this.change();
        if (!chunk) continue;
        this.bytesOut += chunk.length;
        yield chunk;
      }
    } finally {
      this.stream.destroy();
    }
  }

  private async feed(): Promise<void> {
    const unused = this.bytesIn - this.stream.bytesWritten;
    if (this.piece && unused > 0) {
      this.input.unread(this.piece.subarray(-unused));
      return this.become('ended');
    }
    this.piece = await this.input.next();
    this.state = 'busy';
    if (!this.piece) return void this.stream.end();
    this.bytesIn += this.piece.length;
    if (this.bytesIn > MAX_REPLAY_BYTES) this.pieces = undefined;
    this.pieces?.push(this.piece);
    this.stream.write(this.piece, () => this.become(this.error ? 'ended' : 'hungry'));
  }

  private change(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private become(state: Pass['state']): void {
    this.state = state;
    this.wake();
  }
}
