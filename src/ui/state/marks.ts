/** The events that the user has marked, and their notes. They last from one run to the next. */

import { hash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { textIn } from '../../explore/rows.js';
import { quote } from '../../match/cursor.js';
import { comparePositions } from '../../search/browse/position.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { isoTime } from '../../time/calendar.js';
import { Cursor } from './cursor.js';
import { type ErrorInfo, errorText, type Host, type Mark, type UiContext } from './host.js';
import { originOf } from './overlays.js';

const MAX_ROWS_OF_LINE = 1000;

const keys = new WeakMap<FoundRow, string>();

/**
 * It leaves out the end of the file's name, which a rotation changes, the event's id, which a new ingest does, and its
 * later lines, which may still be added to.
 */
function keyOf(row: FoundRow): string {
  const [source, [firstLine]] = [textIn(row, 'source'), textIn(row, '_raw').split('\n', 1)];
  const parts = [
    textIn(row, 'host'),
    dirname(source),
    basename(source).split(/[.\d-]/)[0],
    textIn(row, '_line'),
    firstLine,
  ];
  if (!keys.has(row)) keys.set(row, hash('sha256', parts.join('\n')).slice(0, 20));
  return keys.get(row) as string;
}

export class Marks {
  private readonly byKey: Map<string, Mark>;

  constructor(
    private readonly host: Host,
    private readonly context: UiContext,
  ) {
    this.byKey = new Map(host.marks.read().map((mark) => [mark.key, mark]));
  }

  /** Undefined if the row is not marked. */
  noteOf(row: FoundRow): string | undefined {
    return this.byKey.size > 0 ? this.byKey.get(keyOf(row))?.note : undefined;
  }

  /** With no note, it takes the mark away. */
  set(row: FoundRow, note: string | undefined): void {
    const origin = originOf(row);
    if (!origin) return void this.context.say('A command has removed the source, line or time of this row.');
    const { source, line, time } = origin;
    const key = keyOf(row);
    if (note === undefined) this.byKey.delete(key);
    else this.byKey.set(key, { key, source, line, time, note });
    try {
      this.host.marks.write(key, this.byKey.get(key));
    } catch (error) {
      this.context.warn(errorText(error as ErrorInfo));
    }
  }

  /** The marked events among the logs that are shown, oldest first. */
  async events(): Promise<FoundRow[]> {
    const { earliest = 0, latest = 0 } = await this.context.searcher.ask('overview', null);
    const sources = new Set(this.host.sources());
    const found: FoundRow[] = [];
    for (const { key, source, line, time } of this.byKey.values()) {
      const queries = [
        time >= earliest && time <= latest && `_line=${line} earliest=${isoTime(time)} latest=${isoTime(time + 1)}`,
        // An event with no timestamp has its file's time, which changes.
        sources.has(source) && `_line=${line} source=${quote(source)}`,
      ];
      for (const query of queries.filter((query) => query !== false)) {
        const row = (await this.rowsOf(query)).find((row) => keyOf(row) === key);
        if (row && found.push(row)) break;
      }
    }
    return found.sort((a, b) => comparePositions(a.place, b.place));
  }

  private async rowsOf(query: string): Promise<readonly FoundRow[]> {
    return (await this.context.searcher.ask('search', { query, direction: 1, limit: MAX_ROWS_OF_LINE })).rows;
  }
}

/** The view of all the marks. */
export class MarkList {
  readonly kind = 'marks';
  /** Undefined until they have been found. */
  rows: readonly FoundRow[] | undefined;
  readonly cursor = new Cursor(() => this.rows?.length ?? 0);

  constructor(marks: Marks, context: UiContext) {
    marks.events().then(
      (rows) => {
        this.rows = rows;
        context.changed();
      },
      (error: ErrorInfo) => context.warn(errorText(error)),
    );
  }

  get selected(): FoundRow | undefined {
    return this.rows?.[this.cursor.index];
  }
}
