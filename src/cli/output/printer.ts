/** A printer turns a search's frames into output, in one format. */

import type { Frame, RowsFrame } from '../../search/api.js';

/** It gives the output piece by piece, and reads no further ahead than its format requires. */
export type Printer = (frames: AsyncIterable<Frame>) => AsyncIterable<string | Uint8Array>;

export async function* rowsFrames(frames: AsyncIterable<Frame>): AsyncGenerator<RowsFrame> {
  for await (const frame of frames) if (frame.kind === 'rows') yield frame;
}
