/** Finds line feeds a stretch at a time, in WASM. A call of `indexOf` for each line costs several times as much. */

import { WasmModule } from '../base/wasm.js';
import { KERNEL_BASE64 } from './line-feeds-binary.js';

const kernel = new WasmModule<{
  textBuffer(): number;
  offsetBuffer(): number;
  findLineFeeds(bytes: number, base: number): number;
}>(KERNEL_BASE64);

/** Stretches start short, for a caller that wants only a line or two, and grow to the size of the kernel's buffer. */
const MIN_STRETCH_BYTES = 1024;
const MAX_STRETCH_BYTES = 16 * 1024;

interface Workspace {
  readonly text: Uint8Array;
  readonly offsets: Int32Array;
  /** Counts the stretches, so that a finder can tell when another has overwritten its offsets. */
  stretch: number;
}

let workspace: Workspace | undefined;

function newWorkspace(): Workspace {
  const { exports } = kernel;
  return {
    text: new Uint8Array(exports.memory.buffer, exports.textBuffer(), MAX_STRETCH_BYTES),
    offsets: new Int32Array(exports.memory.buffer, exports.offsetBuffer(), MAX_STRETCH_BYTES),
    stretch: 0,
  };
}

export class LineFeeds {
  private readonly workspace: Workspace;
  private stretch = -1;
  private stretchBytes = 0;
  private stretchEnd = 0;
  /** The line feeds from `from` to `stretchEnd` are at `offsets[next..count)`. */
  private from = 0;
  private next = 0;
  private count = 0;

  constructor(private readonly bytes: Uint8Array) {
    workspace ??= newWorkspace();
    this.workspace = workspace;
  }

  /** The offset of the first line feed at or after `from`, or -1. */
  firstFrom(from: number): number {
    const { offsets, stretch } = this.workspace;
    if (stretch !== this.stretch || from < this.from) this.scan(from, MIN_STRETCH_BYTES);
    this.from = from;
    while (true) {
      for (; this.next < this.count; this.next++) if (offsets[this.next] >= from) return offsets[this.next];
      if (this.stretchEnd >= this.bytes.length) return -1;
      this.scan(Math.max(this.stretchEnd, from), Math.min(this.stretchBytes * 2, MAX_STRETCH_BYTES));
    }
  }

  private scan(start: number, most: number): void {
    const text = this.bytes.subarray(start, start + most);
    this.workspace.text.set(text);
    this.stretch = ++this.workspace.stretch;
    this.stretchBytes = most;
    this.stretchEnd = start + text.length;
    this.next = 0;
    this.count = kernel.exports.findLineFeeds(text.length, start);
  }
}
