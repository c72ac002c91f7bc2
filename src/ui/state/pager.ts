/** A window of a few pages onto any number of rows. It loads ahead of the cursor, and drops rows far behind it. */

import { comparePositions, justBefore } from '../../search/browse/position.js';
import type { AskOptions, FoundRow, Page, Paging, RowPosition } from '../../search/browse/requests.js';
import type { Direction } from '../../search/scan/order.js';
import { Cursor, type Movable } from './cursor.js';
import type { ErrorInfo } from './host.js';

export interface PageSource {
  readonly pageRows: number;
  /** A smaller first page fills the screen sooner. */
  readonly firstRows?: number;
  load(paging: Paging, options: AskOptions<Page>): Promise<Page>;
  changed(): void;
}

const PAGES_HELD = 4;
/** The next page is requested when this many rows are left, or nearly a page if that is less. */
const ROWS_AHEAD = 350;

export class Pager implements Movable {
  rows: readonly FoundRow[] = [];
  readonly cursor = new Cursor(() => this.rows.length);
  columns: readonly string[] | undefined;
  error: ErrorInfo | undefined;
  /** Whether there may be rows beyond those held, in each direction. */
  readonly hasMore = { [-1]: false, 1: false };
  private readonly loads = new Map<Direction, AbortController>();
  /** The place at which the pager was opened. Loading continues from there while no rows are held. */
  private origin: RowPosition | undefined;
  /** True while the previous rows are still shown, which is until the first new ones arrive. */
  private isStale = false;
  private wantsCentre = false;
  /** Moves that hit the edge of the rows held, or were made among stale rows. They are replayed when rows arrive. */
  private pendingMoves: (() => void)[] = [];

  constructor(private readonly source: PageSource) {}

  get selected(): FoundRow | undefined {
    return this.rows[this.cursor.index];
  }

  get isLoading(): boolean {
    return this.loads.size > 0;
  }

  /** Whether the pager is being opened somewhere other than at the last rows. */
  get isSeeking(): boolean {
    return this.isStale && this.loads.has(1);
  }

  get isAtEnd(): boolean {
    return this.cursor.index >= this.rows.length - 1 && !this.hasMore[1];
  }

  move(by: number): void {
    this.moveCursor(by, () => this.cursor.move(by));
  }

  turn(pages: number): void {
    this.moveCursor(pages, () => this.cursor.turn(pages));
  }

  toEnd(direction: Direction): void {
    if (this.hasMore[direction] || this.isStale) this.openEnd(direction);
    else this.move(direction * this.rows.length);
  }

  /** For a move that depends on the selected row. It waits for the first new rows, in turn with the other moves. */
  whenOpen(move: () => void): void {
    if (this.isStale && this.isLoading) this.pendingMoves.push(() => this.whenOpen(move));
    else move();
  }

  /** Selects the row at the place. Among stale rows a distance would be wrong, since the new ones may be more. */
  select(place: RowPosition): void {
    const index = this.rows.findIndex((row) => comparePositions(row.place, place) === 0);
    if (index < 0 || this.isStale) this.openAt(place);
    else this.move(index - this.cursor.index);
  }

  openEnd(end: Direction): void {
    this.open(end === 1 ? -1 : 1, undefined);
  }

  /** Selects the row at the place, else the first after it, else the last. */
  openAt(place: RowPosition): void {
    this.open(1, justBefore(place));
    this.wantsCentre = true;
  }

  /** Reloads the visible rows. */
  reload(): void {
    const { top, index } = this.cursor;
    if (this.rows[top]) this.open(1, justBefore(this.rows[top].place), index - top);
    else this.openEnd(-1);
  }

  stop(): void {
    for (const load of this.loads.values()) load.abort();
    this.loads.clear();
  }

  private open(direction: Direction, after: RowPosition | undefined, index = 0): void {
    this.stop();
    Object.assign(this, { origin: after, isStale: true, wantsCentre: false, pendingMoves: [], error: undefined });
    this.hasMore[direction] = true;
    this.hasMore[-direction as Direction] = after !== undefined && (after.length > 1 || after[0] >= 0);
    void this.load(direction, after, index);
  }

  private moveCursor(by: number, move: () => void): void {
    const { index } = this.cursor;
    move();
    const again = (): void => this.moveCursor(by, move);
    if (this.isStale) this.pendingMoves.push(again);
    else this.pendingMoves = by !== 0 && this.cursor.index === index && this.hasMore[by > 0 ? 1 : -1] ? [again] : [];
    this.wantsCentre = false;
    this.loadAhead();
  }

  private loadAhead(): void {
    if (this.isStale || this.error) return;
    const { rows, cursor, origin } = this;
    const ahead = Math.min(this.source.pageRows * 0.9, ROWS_AHEAD);
    for (const direction of [1, -1] as const) {
      const left = direction === 1 ? rows.length - cursor.index : cursor.index;
      if (!this.hasMore[direction] || this.loads.has(direction) || left > ahead) continue;
      const edge = rows.at(direction === 1 ? -1 : 0)?.place;
      // The page that began at the origin excluded it, so the page in the other direction must include it.
      void this.load(direction, edge ?? origin?.with(-1, origin[origin.length - 1] + 1));
    }
  }

  private async load(direction: Direction, after: RowPosition | undefined, firstIndex = 0): Promise<void> {
    const load = new AbortController();
    const { signal } = load;
    this.loads.set(direction, load);
    const take = (page: Page, isLast: boolean): void => {
      if (this.isStale && (isLast || page.rows.length > 0)) {
        Object.assign(this, { rows: [], isStale: false });
        Object.assign(this.cursor, { index: firstIndex, top: 0 });
      }
      this.add(page.rows, direction);
      if (page.rows.length > 0) for (const move of this.pendingMoves.splice(0)) move();
      this.source.changed();
    };
    try {
      const paging = { after, direction, limit: (this.isStale && this.source.firstRows) || this.source.pageRows };
      const page = await this.source.load(paging, { signal, onPart: (part) => take(part, false) });
      if (signal.aborted) return;
      this.loads.delete(direction);
      this.hasMore[direction] = !page.isEnd;
      this.columns = page.columns;
      take(page, true);
      this.loadAhead();
    } catch (error) {
      if (signal.aborted) return;
      this.loads.delete(direction);
      this.error = error as ErrorInfo;
      this.source.changed();
    }
  }

  private add(rows: readonly FoundRow[], direction: Direction): void {
    if (rows.length === 0) return;
    const { cursor } = this;
    if (direction === 1) {
      this.rows = [...this.rows, ...rows];
    } else {
      this.shift(this.rows.length > 0 ? rows.length : rows.length - 1 - cursor.index);
      this.rows = [...rows.toReversed(), ...this.rows];
      if (this.wantsCentre) cursor.top = Math.max(cursor.index - Math.floor(cursor.shown / 3), 0);
    }
    const behind = direction === 1 ? cursor.top : this.rows.length - cursor.index - cursor.shown - 1;
    const excess = Math.min(this.rows.length - PAGES_HELD * this.source.pageRows, behind);
    if (excess <= 0) return;
    const back = -direction as Direction;
    this.loads.get(back)?.abort();
    this.loads.delete(back);
    this.hasMore[back] = true;
    this.rows = direction === 1 ? this.rows.slice(excess) : this.rows.slice(0, -excess);
    if (direction === 1) this.shift(-excess);
  }

  private shift(by: number): void {
    this.cursor.index += by;
    this.cursor.top = Math.max(this.cursor.top + by, 0);
  }
}
