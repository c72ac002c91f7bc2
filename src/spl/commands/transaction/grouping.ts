/**
 * Groups events into transactions. Events arrive newest first, so each transaction is seen backwards: an `endswith`
 * event opens it, and a `startswith` event closes it.
 */

import { LogidxError } from '../../../base/errors.js';
import { toMicros } from '../../../time/calendar.js';
import { keepRow, numberOf, type Row } from '../../rows/row.js';
import type { MemoryAccount, MemoryScope } from '../../runtime/memory.js';
import { type Keyed, OpenGroups } from './open-groups.js';

/** The rules that delimit a transaction. Times are in microseconds, and a limit that is not set is infinite. */
export interface Rules {
  readonly fields: readonly string[];
  readonly maxSpan: number;
  readonly maxPause: number;
  readonly maxEvents: number;
  readonly isConnected: boolean;
  readonly starts?: (row: Row) => boolean;
  readonly ends?: (row: Row) => boolean;
}

const GROUP_BYTES = 900;
const EVENT_BYTES = 64;

export class Group implements Keyed {
  readonly keys: Keyed['keys'] = [];
  /** The events in arrival order, which is normally newest first. */
  readonly events: { readonly row: Row; readonly time: number }[] = [];
  bytes = GROUP_BYTES;
  hasStart = false;
  /** True if a rule closed the transaction, and false if it is open or the input simply ended. */
  isClosed = false;

  /** `isStray` marks a single event that has none of the fields, and so belongs to no transaction. */
  constructor(
    readonly serial: number,
    readonly hasEnd: boolean,
    readonly isStray: boolean,
  ) {}

  /** Whether the transaction has its `startswith` and `endswith` events, where those are required. */
  get isWhole(): boolean {
    return this.hasStart && this.hasEnd && !this.isStray;
  }
}

const ADVICE =
  'Give it a maxspan or a maxpause, keep only the fields that you need with "| fields" before it, ' +
  'or use "stats range(_time) as duration count by FIELD".';

export class Grouping {
  private readonly open: OpenGroups<Group>;
  /** The groups not yet emitted, ordered by when each last got an event. That puts the latest start first. */
  private readonly waiting = new Set<Group>();
  private readonly budget: MemoryAccount;
  private readonly isTimed: boolean;
  private finished: Group[] = [];
  private time = Number.POSITIVE_INFINITY;
  private serial = 0;

  constructor(
    private readonly rules: Rules,
    memory: MemoryScope,
  ) {
    this.budget = memory.account('transaction', ADVICE);
    this.open = new OpenGroups(rules.fields, rules.isConnected);
    this.isTimed = Number.isFinite(Math.min(rules.maxSpan, rules.maxPause));
  }

  add(row: Row): void {
    const { rules, open } = this;
    this.advanceTo(numberOf(row.get('_time')));
    const bytes = keepRow(row) + EVENT_BYTES;
    const keys = open.keysOf(row);
    const isStray = rules.isConnected && keys.length > 0 && keys.every((values) => values.length === 0);
    const isEnd = rules.ends?.(row) ?? false;

    let group = open.find(keys);
    while (group && (isEnd || this.isExpired(group))) {
      this.close(group);
      group = isEnd ? undefined : open.find(keys);
    }
    if (!group) {
      group = new Group(this.serial++, isEnd || !rules.ends, isStray);
      this.budget.add(group.bytes);
    }
    this.budget.add(bytes);
    group.bytes += bytes;
    group.events.push({ row, time: this.time });
    group.hasStart = rules.starts?.(row) ?? true;
    const isFull = group.events.length >= rules.maxEvents;
    open.extend(group, keys);
    this.waiting.delete(group);
    this.waiting.add(group);
    if (isStray || isFull || (rules.starts && group.hasStart)) this.close(group);
  }

  /** Removes and returns the groups that can take no more events. At the end of the input, that is all of them. */
  takeFinished(isEnd: boolean): Group[] {
    for (const group of this.waiting) {
      if (this.isExpired(group)) this.close(group);
      if (!group.isClosed && !isEnd) break;
      this.finish(group);
    }
    const { finished } = this;
    this.finished = [];
    return finished;
  }

  private advanceTo(seconds: number | undefined): void {
    const { starts, ends } = this.rules;
    const time = seconds === undefined ? this.time : toMicros(seconds);
    if (time > this.time && (this.isTimed || starts || ends)) {
      throw new LogidxError('BAD_QUERY', {
        message: 'transaction needs its rows newest first, and these are in another order.',
        remedy: 'Put "| sort -_time" before it.',
      });
    }
    this.time = time;
  }

  private isExpired({ events }: Group): boolean {
    const { maxSpan, maxPause } = this.rules;
    return events[0].time - this.time > maxSpan || events[events.length - 1].time - this.time > maxPause;
  }

  private close(group: Group): void {
    group.isClosed = true;
    this.open.remove(group);
    // Without a time limit it is emitted at once, since an earlier group that never closes would block it for ever.
    if (!this.isTimed) this.finish(group);
  }

  private finish(group: Group): void {
    this.waiting.delete(group);
    this.budget.add(-group.bytes);
    this.finished.push(group);
  }
}
