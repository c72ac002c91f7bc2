import { mkdirSync, mkdtempSync, realpathSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A new folder that holds these files, and is removed when the test ends. */
export function scratch(files = {}, modified = undefined) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'logidx-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    if (modified) utimesSync(join(folder, name), new Date(modified), new Date(modified));
  }
  return folder;
}

/** The path of a store that lasts for one test, with these files in it. Its parent folder is the test's own too. */
export function storeWith(files = {}) {
  const inStore = Object.entries(files).map(([name, content]) => [join('store', name), content]);
  return join(scratch(Object.fromEntries(inStore)), 'store');
}

/** Lines that are each one event, a second apart, and tell which they are. */
export function logLines(tag, from, count) {
  return Array.from({ length: count }, (_, i) => {
    const time = new Date(Date.UTC(2026, 2, 14) + (from + i) * 1000).toISOString();
    return `${time} INFO ${tag} line n=${from + i}`;
  });
}

export const asText = (lines) => lines.map((line) => `${line}\n`).join('');

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Every event's text, sorted. */
export async function allRaw(store) {
  return (await collect(store.search('*'))).map(({ _raw }) => _raw).sort();
}
