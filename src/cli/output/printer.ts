/** What turns pages of results into output. */

import type { ResultPage } from '../../search/results/result-page.js';
import type { Columns } from '../../spl/command.js';

export interface Printable {
  readonly pages: AsyncIterable<ResultPage>;
  /** Known once the first page has come, or the pages have ended. */
  columns(): Columns;
}

/** Gives output piece by piece, and reads no further ahead than its format must. */
export type Printer = (results: Printable) => AsyncIterable<string | Uint8Array>;
