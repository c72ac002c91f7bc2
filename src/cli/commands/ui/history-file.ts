/** The user's earlier searches, a line each. A store can be shared or read-only, so they are kept apart from it. */

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateHome } from '../../../base/state-home.js';

const MAX_QUERIES = 500;
/** A query can hold a user's name or a token. */
const PRIVATE = { mode: 0o600 };

export class HistoryFile {
  private readonly path = join(stateHome(), 'history');

  /** Oldest first, and each once. */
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
      // With no home to write to, the history lasts as long as the UI does.
    }
  }
}
