/** Merges runs of matches into the search's order. What must wait, and does not fit in memory, spills to disk. */

import { Heap } from '../../base/heap.js';
import type { Spill } from '../../base/spill.js';
import { compareKeys, type Direction, moveToEvent, type SortKey } from './order.js';
import { MatchPage } from './page.js';
import type { Run } from './task.js';

export const PAGE_MATCHES = 2000;
/** In a store, only logs with badly mixed times make this much wait. */
const MAX_WAITING_BYTES = 96 * 1024 * 1024;

/** A run that is being merged, with the sort key of its next match. */
interface OpenRun extends SortKey {
  readonly run: Run;
  next: number;
}

const isBefore = (a: SortKey, b: SortKey): boolean => compareKeys(a, b) < 0;

export class RunMerge {
  private open = new Heap<OpenRun>(isBefore);
  private readonly spilled = new Heap<SortKey & { load(): Run }>(isBefore);
  private waitingBytes = 0;
  private spill: Spill | undefined;

  constructor(
    private readonly direction: Direction,
    private readonly maxWaitingBytes = MAX_WAITING_BYTES,
  ) {}

  get isEmpty(): boolean {
    return !this.open.top && !this.spilled.top;
  }

  add(run: Run): void {
    const { time, writer, sequence } = this.firstKeyOf(run);
    this.open.push({ run, next: 0, time, writer, sequence });
    this.waitingBytes += run.bytes;
  }

  /** Gives the matches that sort before the frontier, or all of them. */
  async *takeBefore(frontier: SortKey | undefined): AsyncGenerator<MatchPage> {
    for (let next = this.spilled.top; next && (!frontier || compareKeys(next, frontier) < 0); next = this.spilled.top) {
      yield* this.takeOpen(next);
      this.spilled.pop();
      this.add(next.load());
      yield* this.takeOpen([this.spilled.top, frontier].filter((key) => key !== undefined).sort(compareKeys)[0]);
      await this.spillIfLarge();
    }
    yield* this.takeOpen(frontier);
    await this.spillIfLarge();
  }

  /** Drops all but the first `count` of the matches that are in memory. */
  keepFirst(count: number): void {
    const kept: Run[] = [];
    let left = count;
    for (const page of this.takeOpen(undefined)) {
      kept.push(...page.slice(0, left).compacted());
      left -= page.length;
      if (left <= 0) break;
    }
    this.open = new Heap<OpenRun>(isBefore);
    this.waitingBytes = 0;
    for (const run of kept) this.add(run);
  }

  async spillIfLarge(): Promise<void> {
    if (this.waitingBytes <= this.maxWaitingBytes) return;
    this.spill ??= new (await import('../../base/spill.js')).Spill();
    for (const page of this.takeOpen(undefined))
      for (const run of page.compacted()) this.spilled.push({ ...this.firstKeyOf(run), load: this.spill.put(run) });
  }

  close(): void {
    this.spill?.close();
  }

  private firstKeyOf({ events, order }: Run): SortKey {
    const key = { time: 0, writer: 0, sequence: 0 };
    moveToEvent(key, events, order[0], this.direction);
    return key;
  }

  private *takeOpen(frontier: SortKey | undefined): Generator<MatchPage> {
    const { open } = this;
    let page = new MatchPage();
    for (let top = open.top; top && (!frontier || compareKeys(top, frontier) < 0); top = open.top) {
      const { run } = top;
      page.add(run, run.order[top.next++]);
      if (top.next < run.order.length) {
        moveToEvent(top, run.events, run.order[top.next], this.direction);
        open.siftDown();
      } else {
        open.pop();
        this.waitingBytes -= run.bytes;
      }
      if (page.length < PAGE_MATCHES) continue;
      yield page;
      page = new MatchPage();
    }
    if (page.length > 0) yield page;
  }
}
