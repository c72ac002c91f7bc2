import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../server/support.js';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { clustersOnMinio } from './support.js';

const startCluster = clustersOnMinio();

const BENCHMARK = JSON.parse(readFileSync(join(ROOT, 'bench/queries.json'), 'utf8')).map(({ search }) => search);
const OTHERS = [
  'error | rex "user=(?<who>\\w+)" | where len(who) > 3 | stats dc(who) values(level) perc90(duration_ms)',
  'status=500 [search status=404 | top 3 clientip | fields clientip] | stats count by clientip',
  'level=error | sort 20 - duration_ms, _raw | table duration_ms _raw',
  'error | bin _time span=1d | stats count by _time | streamstats sum(count) as total',
];

test("the benchmark's searches give the same rows on each of three nodes as on one machine", async () => {
  const { nodes, settled } = await startCluster();
  const cwd = scratch();
  execFileSync(process.execPath, [join(ROOT, 'bench/make-corpus.mjs'), join(cwd, 'logs'), '24']);
  expect((await run(cwd, ['ingest', 'logs'])).status).toBe(0);
  for (const [i, kind] of readdirSync(join(cwd, 'logs')).entries())
    expect((await run(cwd, ['forward', `logs/${kind}`, '--to', nodes[i % 3].url, '--once'])).status).toBe(0);
  await settled();

  for (const [i, query] of [...BENCHMARK, ...OTHERS].entries()) {
    const args = ['search', query, '--format', /\|(?! head)/.test(query) ? 'csv' : 'raw'];
    const [alone, together] = await Promise.all([run(cwd, args), run(cwd, [...args, '--server', nodes[i % 3].url])]);
    expect([together.status, together.stdout], query).toEqual([alone.status, alone.stdout]);
  }
});
