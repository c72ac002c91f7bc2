/**
 * The user's marks, as JSON Lines. A later line replaces an earlier one with its key, so several UIs can append at once.
 * A mark has a hash of its event, and not its text, so an event that is deleted is gone from here too.
 */

import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { reasonOf, refuseOption } from '../../../base/errors.js';
import { stateHome } from '../../../base/state-home.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import type { Mark, MarkKeeper } from '../../../ui/state/host.js';

export class MarksFile implements MarkKeeper {
  private readonly path = join(stateHome(), 'marks.jsonl');

  read(): Mark[] {
    const marks = new Map<string, Mark>();
    for (const line of tryOrUndefined(() => readFileSync(this.path, 'utf8').split('\n')) ?? []) {
      const { key, mark } = tryOrUndefined(() => JSON.parse(line)) ?? {};
      if (typeof mark?.note === 'string') marks.set(key, { ...mark, key });
      else marks.delete(key);
    }
    return [...marks.values()];
  }

  write(key: string, mark: Mark | undefined): void {
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      // The line feed before it keeps the line whole, even after one that was cut short.
      appendFileSync(this.path, `\n${JSON.stringify({ key, mark: mark && { ...mark, key: undefined } })}`, {
        mode: 0o600,
      });
    } catch (error) {
      refuseOption(
        `The marks cannot be kept in ${this.path}: ${reasonOf(error)}.`,
        "They last until you quit. Press ' and s to save them.",
      );
    }
  }
}
