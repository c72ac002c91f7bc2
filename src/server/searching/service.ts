/** Runs a server's searches, one at a time, in the process that it is made in. */

import { asBuffer } from '../../base/bytes.js';
import { disk } from '../../base/file-system.js';
import { StoreBackend } from '../../search/browse/service.js';
import { LocalDelivery, needsFor } from '../../search/delivery.js';
import type { StoreSummary } from '../../search/distant-store.js';
import { PassagePage, type ResultPage } from '../../search/results/result-page.js';
import type { Peers } from '../../search/scan/peers.js';
import { type Scope, ScopedStore } from '../../search/scoped-store.js';
import { SearchRun, sessionFor } from '../../search/search.js';
import type { Columns } from '../../spl/command.js';
import type { Row } from '../../spl/rows/row.js';
import { StoreFolder } from '../../store/store-folder.js';
import { errorBodyOf } from '../http-error.js';
import { checkedSize } from './result-size.js';
import type { Ending, Frame, PlainRow, Question, SearchOrder, Start } from './searcher.js';

/** Enough that a small search never waits for its reader. */
const MAX_FRAMES_AHEAD = 4;
/** The event loop turns each frame into text in one go. */
const MAX_FRAME_ROWS = 500;
const MAX_FRAME_BYTES = 1024 * 1024;
const PROGRESS_MILLISECONDS = 250;

export interface Where {
  readonly storePath: string;
  readonly scope: Scope;
  readonly briefing?: unknown;
}

export class SearchWorker {
  private controller = new AbortController();
  private framesAhead = 0;
  private wake: (() => void) | undefined;

  constructor(private readonly peersFrom?: (briefing: unknown) => Peers) {}

  async search({ order, ...where }: Where & { order: SearchOrder }, tell?: (frame: Frame) => void): Promise<Ending> {
    const { query, earliest, latest, tz, oldestFirst, scan, terms, context } = order;
    this.controller = new AbortController();
    this.framesAhead = 0;
    const { signal } = this.controller;
    const send = async (frame: Frame): Promise<void> => {
      // A frame with a huge row must not wait in the server's memory behind others.
      const most = frame.kind === 'rows' && frame.bytes > 2 * MAX_FRAME_BYTES ? 1 : MAX_FRAMES_AHEAD;
      while (this.framesAhead >= most && !signal.aborted) await new Promise<void>((resolve) => (this.wake = resolve));
      signal.throwIfAborted();
      this.framesAhead++;
      tell?.(frame);
    };
    const options = { earliest, latest, tz, oldestFirst, scan, terms, signal, keepsOrigin: Boolean(context) };
    const search = new SearchRun(this.storeAt(where), query, options);
    const delivery = new LocalDelivery(search, order);
    await send(startOf(search));
    const report = (): void => {
      if (this.framesAhead < MAX_FRAMES_AHEAD) send({ kind: 'progress', stats: search.stats }).catch(() => {});
    };
    const timer = order.wantsProgress ? setInterval(report, PROGRESS_MILLISECONDS) : undefined;
    try {
      for await (const page of delivery.pages())
        for (const frame of framesOf(page, order, search.columns)) await send(frame);
    } finally {
      clearInterval(timer);
    }
    return checked(await endingOf(search, delivery, order));
  }

  /** The reader is done with a frame. */
  taken(): void {
    this.framesAhead--;
    this.wake?.();
  }

  cancel(): void {
    this.controller.abort();
    this.wake?.();
  }

  async ask(
    { question, ...where }: Where & { question: Question },
    onPart?: (part: unknown) => void,
  ): Promise<unknown> {
    const { name, request, tz } = question;
    if (name !== 'summary') {
      const options = { onPart: (part: unknown) => onPart?.(checked(part)) };
      return checked(await new StoreBackend(this.storeAt(where), tz).ask(name, request as never, options));
    }
    const session = sessionFor(this.storeAt(where), {});
    const { macros, searches } = session.definitions();
    return { span: session.span(), macros: [...macros], searches: [...searches] } satisfies StoreSummary;
  }

  private storeAt({ storePath, scope, briefing }: Where): StoreFolder {
    return new ScopedStore(new StoreFolder(disk, storePath), scope, this.peersFrom?.(briefing));
  }
}

function checked<T>(answer: T): T {
  checkedSize(answer, 'The answer');
  return answer;
}

function startOf({ view, session }: SearchRun): Start {
  const { earliest, latest } = session.settings.requested;
  const finite = (micros: number): number | undefined => (Number.isFinite(micros) ? micros : undefined);
  return { kind: 'start', view, earliest: finite(earliest), latest: finite(latest) };
}

function* framesOf(page: ResultPage, order: SearchOrder, columns: Columns): Generator<Frame> {
  if (order.fields === 'text') return yield* textFramesOf(page);
  checkedSize(columns, "The list of the results' fields");
  const all = page.rows(needsFor(order));
  for (let next = 0; next < all.length; ) {
    const isPassage = page instanceof PassagePage && next === 0;
    const rows: PlainRow[] = [];
    let bytes = 0;
    while (next < all.length && rows.length < MAX_FRAME_ROWS && bytes < MAX_FRAME_BYTES) {
      const row = plainRow(all[next++]);
      bytes += checkedSize(row, 'A row of the results');
      rows.push(row);
    }
    yield { kind: 'rows', rows, bytes, columns, isPassage };
  }
}

function* textFramesOf(page: ResultPage): Generator<Frame> {
  const bytes = asBuffer(page.text());
  for (let at = 0; at < bytes.length; at += MAX_FRAME_BYTES)
    yield { kind: 'text', text: bytes.toString('base64', at, at + MAX_FRAME_BYTES), count: at === 0 ? page.length : 0 };
}

/** JSON has no infinity. */
function plainRow(row: Row): PlainRow {
  return Array.from(row, ([name, value]) => [
    name,
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value,
  ]);
}

async function endingOf(search: SearchRun, delivery: LocalDelivery, { wantsFunnel }: SearchOrder): Promise<Ending> {
  const { hasMore, columns, stats, warnings } = search;
  const { reports, tally, losses, hits } = search.session.funnel.state();
  const incomplete = search.incompleteness();
  return {
    kind: 'end',
    count: delivery.count,
    hasMore,
    columns,
    stats,
    warnings,
    reasons: await delivery.reasons(),
    incompleteness: incomplete && errorBodyOf(incomplete),
    funnel: wantsFunnel ? { reports, tally, losses: [...losses], hits: [...hits] } : undefined,
  };
}
