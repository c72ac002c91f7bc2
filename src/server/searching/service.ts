/** Runs a server's searches, one at a time, in the thread that it is made in. */

import { disk } from '../../base/file-system.js';
import { StoreBackend } from '../../search/browse/service.js';
import { LocalDelivery, needsFor } from '../../search/delivery.js';
import type { StoreSummary } from '../../search/distant-store.js';
import { PassagePage, type ResultPage } from '../../search/result-page.js';
import { type Scope, ScopedStore } from '../../search/scoped-store.js';
import { SearchRun, sessionFor } from '../../search/search.js';
import type { Peers } from '../../search/sweep/peers.js';
import type { Columns } from '../../spl/command.js';
import { type Row, textOf } from '../../spl/row.js';
import { StoreFolder } from '../../store/store-folder.js';
import { faultOf } from '../refusal.js';
import type { Ending, Frame, PlainRow, Question, SearchOrder, Start } from './searcher.js';

/** Enough that a small search never waits for its reader. */
const MAX_FRAMES_AHEAD = 4;
/** The event loop turns each frame into text in one go. */
const MAX_FRAME_ROWS = 500;
const MAX_FRAME_CHARACTERS = 1024 * 1024;
const PROGRESS_MILLISECONDS = 250;

export interface Where {
  readonly storePath: string;
  readonly scope: Scope;
  readonly briefing?: unknown;
}

export class SearchThread {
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
      while (this.framesAhead >= MAX_FRAMES_AHEAD && !signal.aborted)
        await new Promise<void>((resolve) => (this.wake = resolve));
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
    return endingOf(search, delivery, order);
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
    if (name !== 'summary') return new StoreBackend(this.storeAt(where), tz).ask(name, request as never, { onPart });
    const session = sessionFor(this.storeAt(where), {});
    const { macros, searches } = session.definitions();
    return { span: session.span(), macros: [...macros], searches: [...searches] } satisfies StoreSummary;
  }

  private storeAt({ storePath, scope, briefing }: Where): StoreFolder {
    return new ScopedStore(new StoreFolder(disk, storePath), scope, this.peersFrom?.(briefing));
  }
}

function startOf({ view, session }: SearchRun): Start {
  const { earliest, latest } = session.settings.requested;
  const finite = (micros: number): number | undefined => (Number.isFinite(micros) ? micros : undefined);
  return { kind: 'start', view, earliest: finite(earliest), latest: finite(latest) };
}

function* framesOf(page: ResultPage, order: SearchOrder, columns: Columns): Generator<Frame> {
  if (order.fields === 'text')
    return yield { kind: 'text', text: Buffer.from(page.text()).toString('base64'), count: page.length };
  const all = page.rows(needsFor(order));
  for (let next = 0; next < all.length; ) {
    const isPassage = page instanceof PassagePage && next === 0;
    const rows: PlainRow[] = [];
    for (let size = 0; next < all.length && rows.length < MAX_FRAME_ROWS && size < MAX_FRAME_CHARACTERS; next++) {
      for (const value of all[next].values()) size += typeof value === 'number' ? 0 : textOf(value).length;
      rows.push(plainRow(all[next]));
    }
    yield { kind: 'rows', rows, columns, isPassage };
  }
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
    incompleteness: incomplete && faultOf(incomplete),
    funnel: wantsFunnel ? { reports, tally, losses: [...losses], hits: [...hits] } : undefined,
  };
}
