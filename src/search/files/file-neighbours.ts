/** Finds the neighbours of matches in logs that have no store, by reading again the lines around them. */

import { Spill } from '../../base/spill.js';
import { EventBatch, type Events } from '../../event/events.js';
import type { LogFiles } from '../../event/log-files.js';
import { EventCursor } from '../../fields/event-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import type { Neighbours } from '../api.js';
import type { GroupFinder, Match, RowGroup } from '../results/row-group.js';

const MAX_PAGE_ROWS = 1000;
/** Groups are found in the order of the files, and wait for their turn. Past this size they wait on disk. */
const MAX_HELD_BYTES = 32 * 1024 * 1024;

interface OpenGroup {
  rank: number;
  readonly loads: (() => Row[])[];
  rows: Row[];
}

export class FileNeighbours implements GroupFinder {
  private spill: Spill | undefined;
  private heldBytes = 0;

  constructor(
    private readonly files: LogFiles,
    private readonly counts: Neighbours,
    private readonly makeRow: (event: EventCursor) => Row,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async groupsOf(bySource: ReadonlyMap<string, readonly Match[]>): Promise<RowGroup[]> {
    const { before, after } = this.counts;
    const lines = new Map<string, number[]>();
    const wanted = new Map<string, Match>();
    for (const [sourceId, matches] of [...bySource.values()].map((all) => [all[0].origin.sourceId, all] as const)) {
      lines.set(
        sourceId,
        matches.map(({ origin }) => origin.line).sort((a, b) => a - b),
      );
      for (const match of matches) wanted.set(`${sourceId} ${match.origin.sequence}`, match);
    }
    this.close();
    const groups: OpenGroup[] = [];
    let open: OpenGroup | undefined;
    /** The events since the last one that is in a group, or the last few of them. */
    let recent: [Events, number][] = [];
    let [writer, owed] = [-1, 0];
    // One more than is shown, so that groups with a gap between them are never taken to touch.
    const margin = Math.max(before + 1, after);
    for await (const { events, index } of this.files.read({ lines, margin, signal: this.signal })) {
      const rowAt = (from: Events, i: number): Row => this.makeRow(new EventCursor(from, index).moveTo(i));
      if (events.writers[0] !== writer) [writer, open, recent, owed] = [events.writers[0], undefined, [], 0];
      for (let i = 0; i < events.count; i++) {
        const match = wanted.get(`${events.streams[0].sourceId} ${events.sequences[i]}`);
        if (match) {
          open ??= groups[groups.push({ rank: match.rank, loads: [], rows: [] }) - 1];
          for (const [from, at] of recent.slice(Math.max(recent.length - before, 0))) this.add(open, rowAt(from, at));
          this.add(open, match.row);
          [open.rank, recent, owed] = [Math.min(open.rank, match.rank), [], after];
          match.isPlaced = true;
        } else if (open && owed-- > 0) {
          this.add(open, rowAt(events, i));
        } else if (recent.push([events, i]) > before && open) {
          this.endPage(open);
          open = undefined;
        }
      }
      recent = copyOf(recent.slice(Math.max(recent.length - before, 0)));
    }
    return groups.map(({ rank, loads, rows }) => ({
      rank,
      *pages(): Generator<Row[]> {
        for (const load of loads) yield load();
        if (rows.length > 0) yield rows;
      },
    }));
  }

  close(): void {
    this.spill?.close();
    [this.spill, this.heldBytes] = [undefined, 0];
  }

  private add(group: OpenGroup, row: Row): void {
    this.heldBytes += keepRow(row);
    if (group.rows.push(row) >= MAX_PAGE_ROWS) this.endPage(group);
  }

  private endPage(group: OpenGroup): void {
    if (group.rows.length === 0) return;
    if (this.heldBytes > MAX_HELD_BYTES) this.spill ??= new Spill();
    group.loads.push(this.spill?.put(group.rows) ?? constant(group.rows));
    group.rows = [];
  }
}

const constant = (rows: Row[]) => (): Row[] => rows;

/** A batch is valid only until the next. */
function copyOf(events: readonly [Events, number][]): [Events, number][] {
  const batch = new EventBatch();
  for (const [from, i] of events) batch.addCopy(from, i);
  const copy = batch.seal();
  return events.map((_, i) => [copy, i]);
}
