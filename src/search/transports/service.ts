/**
 * The worker's side of `WorkerSearcher`: serves one request at a time, in a thread or a child process.
 *
 * The reader acknowledges each frame, and the search pauses while too many are unacknowledged. So a slow reader never
 * makes results pile up in memory.
 */

import { type ErrorBody, LogidxError } from '../../base/errors.js';
import type { EventSink, NewBatch } from '../../event/new-events.js';
import type { Frame, Searcher, SearchRequest, Summary } from '../api.js';
import type { AskRequest } from '../browse/requests.js';
import { type PackedFrame, packFrame } from './packing.js';

const PROGRESS_MILLISECONDS = 250;
/** A larger frame has a huge row, and must not wait in the reader's memory behind other frames. */
const HUGE_FRAME_BYTES = 2 * 1024 * 1024;

/** Sent among the parts of an answer, to have the caller store events. The caller replies by calling `stored`. */
export interface StoreRequest {
  readonly toStore: NewBatch;
}

/** `Target` is the plain data that says which store to search, and as whom. */
export class SearchService<Target> {
  private controller = new AbortController();
  private unacknowledged = 0;
  private wake: (() => void) | undefined;
  /** The batches that the caller has not replied to, oldest first. */
  private readonly storing: ((failure: ErrorBody | undefined) => void)[] = [];

  /** A searcher may use `sink` only if the caller has `WorkerOptions.store`. */
  constructor(private readonly searcherFor: (target: Target, sink: EventSink) => Searcher) {}

  /** Resolves once every frame has been acknowledged, or the search has been cancelled. */
  async search(
    { target, request, window }: { target: Target; request: SearchRequest; window: number },
    emit?: (part: PackedFrame | StoreRequest) => void,
  ): Promise<Summary | undefined> {
    this.controller = new AbortController();
    this.unacknowledged = 0;
    const { signal } = this.controller;
    const stream = this.searcherFor(target, this.sinkThrough(emit)).search(request, signal);
    const send = (frame: Frame): void => {
      this.unacknowledged++;
      emit?.(packFrame(frame));
    };
    const sendProgress = (): void => {
      const stats = stream.summary()?.stats;
      if (stats && this.unacknowledged < window) send({ kind: 'progress', stats });
    };
    const timer = request.wantsProgress ? setInterval(sendProgress, PROGRESS_MILLISECONDS) : undefined;
    try {
      for await (const frame of stream) {
        if (frame.kind === 'rows' && (frame.bytes ?? 0) > HUGE_FRAME_BYTES) await this.untilFewerThan(1);
        if (!signal.aborted) send(frame);
        await this.untilFewerThan(window);
        if (signal.aborted) break;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearInterval(timer);
      await this.untilFewerThan(1);
    }
    return stream.summary();
  }

  acknowledge(): void {
    this.unacknowledged--;
    this.wake?.();
  }

  cancel(): void {
    this.controller.abort();
    this.wake?.();
  }

  ask(
    { target, name, request, tz }: AskRequest & { target: Target },
    onPart?: (part: unknown) => void,
  ): Promise<unknown> {
    return this.searcherFor(target, this.sinkThrough(onPart)).ask(name, request as never, { tz, onPart });
  }

  stored({ failure }: { failure?: ErrorBody }): void {
    this.storing.shift()?.(failure);
  }

  private sinkThrough(emit: ((request: StoreRequest) => void) | undefined): EventSink {
    return {
      add: (toStore) =>
        new Promise((resolve, reject) => {
          this.storing.push((failure) => (failure ? reject(new LogidxError(failure.code, failure)) : resolve()));
          emit?.({ toStore });
        }),
    };
  }

  private async untilFewerThan(frames: number): Promise<void> {
    while (this.unacknowledged >= frames && !this.controller.signal.aborted)
      await new Promise<void>((resolve) => (this.wake = resolve));
  }
}
