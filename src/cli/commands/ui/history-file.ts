/** The user's earlier searches, one on each line. They are kept outside the store, which may be shared or read-only. */

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateHome } from '../../../base/state-home.js';

const MAX_QUERIES = 500;
/** Only the user may read the file, because a query can hold a name or a token. */
const PRIVATE = { mode: 0o600 };

export class HistoryFile {
  private readonly path = join(stateHome(), 'history');

  /** Gives the searches oldest first, without repeats. */
  read(): string[] {
    try {
      const lines = readFileSync(this.path, 'utf8').split('\n').filter(Boolean);
      const queries = [...new Set(lines.reverse())].slice(0, MAX_QUERIES).reverse();
      if (lines.length > 2 * MAX_QUERIES) writeFileSync(this.path, `${queries.join('\n')}\n`, PRIVATE);
      return queries;
    } catch {
      return [];
    }
  }

  add(query: string): void {
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      appendFileSync(this.path, `${query.replaceAll('\n', ' ')}\n`, PRIVATE);
    } catch {
      // If the file cannot be written, the history lasts only as long as the UI runs.
    }
  }
}
