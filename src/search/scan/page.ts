/** Some of a search's matches, in order. Events become rows or bytes only when a reader asks for that. */

import { EventBatch } from '../../event/events.js';
import { EventCursor } from '../../fields/event-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import type { Run } from './task.js';

export class MatchPage {
  constructor(
    private readonly runs: Run[] = [],
    private readonly numbers: number[] = [],
  ) {}

  get length(): number {
    return this.numbers.length;
  }

  add(run: Run, number: number): void {
    this.runs.push(run);
    this.numbers.push(number);
  }

  slice(start: number, end: number): MatchPage {
    return new MatchPage(this.runs.slice(start, end), this.numbers.slice(start, end));
  }

  toReversed(): MatchPage {
    return new MatchPage(this.runs.toReversed(), this.numbers.toReversed());
  }

  event(i: number): EventCursor {
    return new EventCursor(this.runs[i].events, this.runs[i].index).moveTo(this.numbers[i]);
  }

  /** Each match: its run, its number in that, and its event. */
  *entries(): Generator<[Run, number, EventCursor]> {
    for (const [i, number] of this.numbers.entries()) yield [this.runs[i], number, this.event(i)];
  }

  /** `makeRow` is called only for matches that no command has turned into a row yet. */
  rows(makeRow: (event: EventCursor) => Row): Row[] {
    return this.numbers.map((number, i) => this.runs[i].rows?.[number] ?? makeRow(this.event(i)));
  }

  /** The events' bytes as they were read, each with a line feed. */
  text(): Buffer {
    const { runs, numbers } = this;
    let size = 0;
    for (let i = 0; i < numbers.length; i++)
      size += runs[i].events.offsets[numbers[i] + 1] - runs[i].events.offsets[numbers[i]];
    const bytes = Buffer.allocUnsafe(size);
    for (let i = 0, at = 0; i < numbers.length; i++) {
      const { text, offsets } = runs[i].events;
      const start = offsets[numbers[i]];
      const event = new Uint8Array(text.buffer, text.byteOffset + start, offsets[numbers[i] + 1] - start);
      bytes.set(event, at);
      at += event.length;
    }
    return bytes;
  }

  /** Copies the matches into new runs, one for each index, so that the rest of the old runs can be freed. */
  compacted(): Run[] {
    return [...new Set(this.runs.map(({ index }) => index))].map((index) => {
      const batch = new EventBatch();
      const rows: Row[] = [];
      this.runs.forEach((run, i) => {
        if (run.index !== index) return;
        batch.addCopy(run.events, this.numbers[i]);
        if (run.rows) rows.push(run.rows[this.numbers[i]]);
      });
      const events = batch.seal();
      const bytes = rows.reduce((sum, row) => sum + keepRow(row), batch.memoryBytes);
      return {
        index,
        events,
        order: Uint32Array.from({ length: events.count }, (_, i) => i),
        rows: rows.length > 0 ? rows : undefined,
        bytes,
      };
    });
  }
}
