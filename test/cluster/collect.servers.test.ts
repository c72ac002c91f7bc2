import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../server/support.js';
import { mmdb, PLACES } from '../support/mmdb.js';
import { clustersOnMinio, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

test('what one node collects, and its location database, reach the others', { timeout: 180_000 }, async () => {
  const { nodes, settled } = await startCluster(2);
  await nodes[0].results('| makeresults count=50 | eval ip="192.0.2.1" | collect index=daily');
  expect(await nodes[1].results('index=daily | stats count')).toEqual([{ count: '50' }]);
  const local = await run(nodes[0].cwd, ['search', '| makeresults | collect index=daily']);
  expect([local.status, local.stderr]).toEqual([2, expect.stringContaining('--server')]);
  await settled();

  mkdirSync(`${nodes[0].cwd}/.logidx/lookups`, { recursive: true });
  // A small database is read in the tasks. One that is larger than any lookup may be is read on the search head.
  for (const [city, padding] of [
    ['Small', 0],
    ['Large', 40 * 2 ** 20],
  ]) {
    const records = { ...PLACES, '192.0.2.0/24': { city: { names: { en: city } } } };
    writeFileSync(`${nodes[0].cwd}/next.mmdb`, mmdb(records, { padding }));
    renameSync(`${nodes[0].cwd}/next.mmdb`, `${nodes[0].cwd}/.logidx/lookups/city.mmdb`);
    const found = async () =>
      (await nodes[1].oneshot('index=daily | iplocation ip | stats count BY City')).json.results;
    await expect.poll(found, SLOWLY).toEqual([{ City: city, count: '50' }]);
  }
});
