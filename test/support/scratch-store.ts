import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** The path of a store that lasts for one test, with these files in it. Its parent folder is the test's own too. */
export function storeWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'logidx-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = join(folder, 'store');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(store, name)), { recursive: true });
    writeFileSync(join(store, name), content);
  }
  return store;
}
