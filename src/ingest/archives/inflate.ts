/** Inflates one raw deflate stream, for gzip and zip, and leaves the bytes that follow it in the input. */

import { createInflateRaw } from 'node:zlib';
import { reasonOf } from '../../base/errors.js';
import { corrupt, cutShort } from './errors.js';
import { Input } from './input.js';

/** Each chunk costs a trip to the thread pool. */
const OUTPUT_BYTES = 256 * 1024;
/** On corrupt data, zlib drops the chunk that it was filling. A stream up to this long is replayed to recover it. */
const MAX_REPLAY_BYTES = 16 * 1024 * 1024;
/** Each replay feeds smaller steps, from where the previous one failed, and so gets closer to the corrupt byte. */
const REPLAY_STEP_BYTES = [512, 1];

export async function* inflate(input: Input, format: string): AsyncGenerator<Buffer> {
  const pass = new Pass(input);
  yield* pass.chunks();
  if (!pass.error) return;
  if (pass.error.code === 'Z_BUF_ERROR') throw cutShort(format);

  if (pass.history) yield* replay(Buffer.concat(pass.history), pass);
  throw corrupt(format, reasonOf(pass.error));
}

/** Recovers the output between the last chunk of the failed pass and the corrupt byte. */
async function* replay(bytes: Buffer, failed: Pass): AsyncGenerator<Buffer> {
  let last = failed;
  let emitted = failed.bytesOut;
  for (const step of REPLAY_STEP_BYTES) {
    last = new Pass(new Input(inSteps(bytes, last.consumedBytes, step), { mayWait: false }));
    for await (const chunk of last.chunks()) {
      if (last.bytesOut <= emitted) continue;
      yield chunk.subarray(emitted - last.bytesOut);
      emitted = last.bytesOut;
    }
  }
}

async function* inSteps(bytes: Buffer, from: number, step: number): AsyncGenerator<Buffer> {
  yield bytes.subarray(0, from);
  for (let at = from; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
}

/** Drives zlib directly, because a piped stream reads past the end of its data and drops its output on an error. */
class Pass {
  error: NodeJS.ErrnoException | undefined;
  /** All the input so far, for a replay. Undefined once there is too much to keep. */
  history: Buffer[] | undefined = [];
  bytesOut = 0;
  private readonly stream = createInflateRaw({ chunkSize: OUTPUT_BYTES });
  private bytesIn = 0;
  private current: Buffer | undefined;
  private state: 'needsInput' | 'busy' | 'ended' = 'needsInput';
  private wake = (): void => {};

  constructor(private readonly input: Input) {
    this.stream.on('readable', () => this.wake());
    this.stream.on('end', () => {
      if (!this.current) this.setState('ended');
    });
    this.stream.on('error', (error) => {
      this.error = error;
      this.setState('ended');
    });
  }

  get consumedBytes(): number {
    return this.stream.bytesWritten;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    try {
      for (;;) {
        const chunk: Buffer | null = this.stream.read();
        // Feeding first lets zlib work on another thread while the reader has the chunk.
        if (this.state === 'needsInput' && !(chunk && this.input.mayWait)) await this.feed();
        else if (!chunk && this.state === 'ended') return;
        else if (!chunk) await new Promise<void>((resolve) => (this.wake = resolve));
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
    if (this.current && unused > 0) {
      this.input.unread(this.current.subarray(-unused));
      return this.setState('ended');
    }
    this.current = await this.input.next();
    this.state = 'busy';
    if (!this.current) return void this.stream.end();
    this.bytesIn += this.current.length;
    if (this.bytesIn > MAX_REPLAY_BYTES) this.history = undefined;
    this.history?.push(this.current);
    this.stream.write(this.current, () => this.setState(this.error ? 'ended' : 'needsInput'));
  }

  private setState(state: Pass['state']): void {
    this.state = state;
    this.wake();
  }
}
