/**
 * Keeps a follower from printing an event again when it grows, as a stack trace does. Only its new lines are given.
 *
 * An event that has grown has a new id. It is known by its source, its line, and the text that it starts with.
 */

import { crc32 } from 'node:zlib';
import { EventBatch } from '../../event/events.js';
import type { EventCursor } from '../../fields/event-fields.js';
import type { Row } from '../../spl/rows/row.js';
import type { Revise } from '../execution.js';
import { MatchPage } from '../scan/page.js';
import type { Run } from '../scan/task.js';

const MAX_REMEMBERED = 20_000;

interface Given {
  readonly round: number;
  readonly id: string;
  readonly length: number;
  readonly checksum: number;
  /** Where the part that is new in this reading starts. Undefined if all of it is. */
  readonly from: number | undefined;
  /** Several events start on this line, so another one there is no later reading of this one. */
  readonly sharesLine: boolean;
}

export class Regrowth {
  /** By source and line. When the newer map is full, the older one is forgotten. */
  private given = [new Map<string, Given>(), new Map<string, Given>()];
  private round = 0;

  startRound(): void {
    this.round++;
  }

  readonly revise: Revise = (page, makeRow, showsText) => {
    const revised = new MatchPage();
    for (const [run, i, event] of page.entries()) {
      const text = run.rows ? run.rows[i].get('_raw') : event.text;
      const from = typeof text === 'string' ? this.newPartOf(event, text) : undefined;
      if (from === undefined) revised.add(run, i);
      else if (showsText && from < String(text).length)
        revised.add(restOf(event, run.rows?.[i] ?? makeRow(event), String(text), from), 0);
    }
    return revised;
  };

  private newPartOf({ events, i, stream }: EventCursor, text: string): number | undefined {
    const key = `${stream.sourceId} ${events.lines[i]}`;
    const id = `${events.writers[i]} ${events.sequences[i]}`;
    const last = this.given[0].get(key) ?? this.given[1].get(key);
    if (last?.id === id) return last.from;
    const sharesLine = last !== undefined && (last.sharesLine || last.round === this.round);
    const hasGrown = last && !sharesLine && crc32(text.slice(0, last.length)) === last.checksum;
    // A line that was given half written is given again, whole.
    const from = !hasGrown
      ? undefined
      : last.length === text.length
        ? text.length
        : text.lastIndexOf('\n', last.length) + 1;
    if (this.given[0].size >= MAX_REMEMBERED) this.given = [new Map(), this.given[0]];
    this.given[0].set(key, {
      round: this.round,
      id,
      length: text.length,
      checksum: crc32(text),
      from: from || undefined,
      sharesLine,
    });
    return from || undefined;
  }
}

/** A run of one match, which has the whole event's fields and only the end of its text. */
function restOf({ events, i, stream, index }: EventCursor, row: Row, text: string, from: number): Run {
  const bytes = Buffer.from(text.slice(from));
  const line = events.lines[i] + text.slice(0, from).split('\n').length - 1;
  const batch = new EventBatch();
  batch.addRead(
    bytes,
    0,
    bytes.length,
    events.times[i],
    events.zones[i],
    line,
    stream,
    events.writers[i],
    events.sequences[i],
  );
  row.set('_raw', text.slice(from));
  if (row.has('_line')) row.set('_line', line);
  return { index, events: batch.seal(), order: Uint32Array.of(0), rows: [row], bytes: bytes.length };
}
