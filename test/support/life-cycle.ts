import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { open } from '../../src/index.js';
import { jsonLines, logidx } from './cli.js';
import { journalText } from './journal-text.js';
import { asText, logLines, scratch } from './scratch.js';

export const DAYS = ['alpha', 'bravo', 'charlie'].map((tag, day) => logLines(tag, day * 86_400, 200));
export const ALL = DAYS.flat();

/** The real command, in a folder. `ok` expects success. */
export function commandsIn(folder, env = {}) {
  const run = (...args) => logidx(folder, args, { env: { XDG_STATE_HOME: join(folder, '.state'), ...env } });
  const ok = (...args) => {
    const result = run(...args);
    expect(result.status, result.stderr + result.stdout.slice(0, 500)).toBe(0);
    return result.stdout;
  };
  return {
    folder,
    store: join(folder, '.logidx'),
    run,
    ok,
    found: (query = '*', ...flags) =>
      ok('search', query, '--oldest-first', ...flags)
        .split('\n')
        .slice(0, -1),
    buckets: () => jsonLines(ok('buckets', '--format', 'json')),
    states: () => jsonLines(ok('buckets', '--format', 'json')).map(({ state }) => state),
  };
}

/** A store of three buckets, one for each of 14, 15 and 16 March 2026. Nothing merges unless the settings say so. */
export async function threeDays(settings = '', env = {}) {
  const logs = Object.fromEntries(DAYS.map((lines, day) => [`logs/day${day}.log`, asText(lines)]));
  const folder = scratch({ ...logs, '.logidx/logidx.toml': `[index."*"]\nmerge = false\n${settings}` });
  const store = await open(join(folder, '.logidx'));
  for (const name of Object.keys(logs))
    await store.ingest(join(folder, name), { tuning: { bucketBytes: 1e6, sliceBytes: 1000 } });
  return commandsIn(folder, env);
}

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** The files that have this text, plainly or in a journal, whether that is in an archive or not. */
export function filesHolding(folder, text) {
  return filesUnder(folder).filter((path) => {
    const bytes = readFileSync(path);
    return bytes.includes(text) || journalText(bytes).includes(text);
  });
}
