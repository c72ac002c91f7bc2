/** Watches a table go by for a column that has only zeros or nothing, as a field that does not exist would give. */

import type { Frame } from '../../../search/api.js';

/** Only a table's first rows are looked at, since a long one has hardly any such column. */
const MAX_ROWS = 2000;

export class BlankColumns {
  private blank: Set<string> | undefined;
  private rows = 0;

  get hasBlank(): boolean {
    return this.blank !== undefined && this.blank.size > 0;
  }

  see(next: IteratorResult<Frame>): IteratorResult<Frame> {
    const frame: Frame | undefined = next.value;
    if (frame?.kind !== 'rows' || !frame.columns) return next;
    this.blank ??= new Set(frame.columns);
    for (const row of frame.rows) {
      if (this.blank.size === 0 || ++this.rows > MAX_ROWS) break;
      // A chart counts under NULL the rows that lack its field.
      for (const [name, value] of row) if (Number(value) !== 0 && name !== 'NULL') this.blank.delete(name);
    }
    return next;
  }
}
