/** The `Searcher` inside a server's search process. It keeps each message to the server small, or fails the search. */

import { disk } from '../../base/file-system.js';
import type { EventSink } from '../../event/new-events.js';
import type { Frame, RowsFrame, Searcher, Summary } from '../../search/api.js';
import type { Peers } from '../../search/scan/peers.js';
import { LocalSearcher } from '../../search/transports/local.js';
import { StoreFolder } from '../../store/store-folder.js';
import { checkedSize } from './result-size.js';
import type { ProcessTarget } from './search-pool.js';

/** The server's event loop turns each frame into text without yielding, so frames must be small. */
const MAX_FRAME_ROWS = 500;
const MAX_FRAME_BYTES = 1024 * 1024;

export function sizedSearcher({ storePath, scope }: ProcessTarget<unknown>, sink: EventSink, peers?: Peers): Searcher {
  const local = new LocalSearcher({ store: new StoreFolder(disk, storePath), scope, sink, peers });
  return {
    search(request, signal) {
      const stream = local.search(request, signal);
      let isChecked = false;
      return {
        // A search that is cancelled never reaches the check, so the parts that can be large are left out.
        summary: () => ({ ...(stream.summary() as Summary), ...(!isChecked && { columns: undefined, warnings: [] }) }),
        async *[Symbol.asyncIterator]() {
          for await (const frame of stream) yield* split(frame);
          checked(stream.summary());
          isChecked = true;
        },
      };
    },
    ask: async (name, request, { onPart, ...options } = {}) =>
      checked(await local.ask(name, request, { ...options, onPart: onPart && ((part) => onPart(checked(part))) })),
  };
}

function checked<T>(answer: T): T {
  checkedSize(answer, 'The answer');
  return answer;
}

function* split(frame: Frame): Generator<Frame> {
  if (frame.kind === 'rows') return yield* splitRows(frame);
  if (frame.kind !== 'text') return yield frame;
  for (let at = 0; at < frame.text.length; at += MAX_FRAME_BYTES)
    yield { kind: 'text', text: frame.text.subarray(at, at + MAX_FRAME_BYTES) };
}

function* splitRows({ rows, columns, startsGroup }: RowsFrame): Generator<RowsFrame> {
  checkedSize(columns, "The list of the results' fields");
  for (let end = 0; end < rows.length; ) {
    const start = end;
    let bytes = 0;
    while (end < rows.length && end - start < MAX_FRAME_ROWS && bytes < MAX_FRAME_BYTES)
      bytes += checkedSize(rows[end++], 'A row of the results');
    yield { kind: 'rows', rows: rows.slice(start, end), bytes, columns, startsGroup: startsGroup && start === 0 };
  }
}
