/** A pipe that can be read again: always if it is short, and otherwise if that was said in time. */

import { Readable } from 'node:stream';
import { refuseOption } from '../../base/errors.js';
import { Spill } from '../../base/spill.js';

const MAX_HELD_BYTES = 16 * 1024 * 1024;

export class KeptPipe {
  /** Whether a long pipe is kept, in a temporary file. */
  keepsAll = false;
  private chunks: AsyncIterator<Buffer> | undefined;
  /** Undefined once a part has been dropped. */
  private kept: (() => Buffer)[] | undefined = [];
  private bytes = 0;
  private spill: Spill | undefined;

  constructor(
    readonly name: string,
    private readonly open: () => Readable,
  ) {}

  get canReread(): boolean {
    return this.kept !== undefined;
  }

  /** Says that something else reads the pipe. */
  giveUp(): void {
    this.kept = undefined;
  }

  read(): Readable {
    if (!this.canReread)
      refuseOption(`This search would read ${this.name} twice.`, 'Save it to a file, and search that.');
    return Readable.from(this.fromStart(), { highWaterMark: 1 });
  }

  private async *fromStart(): AsyncGenerator<Buffer> {
    this.chunks ??= this.open()[Symbol.asyncIterator]();
    for (const load of this.kept ?? []) yield load();
    for (let next = await this.chunks.next(); !next.done; next = await this.chunks.next()) {
      this.keep(next.value);
      yield next.value;
    }
  }

  private keep(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes <= MAX_HELD_BYTES) this.kept?.push(constant(chunk));
    else if (!this.keepsAll) this.giveUp();
    else {
      this.spill ??= new Spill();
      this.kept?.push(this.spill.put(chunk));
    }
  }
}

function constant(chunk: Buffer): () => Buffer {
  return () => chunk;
}
