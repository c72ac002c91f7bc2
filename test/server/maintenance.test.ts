import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PATIENCE } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { ingestHere, serveHere } from './in-process.js';

test('a server merges the small buckets of earlier runs while it takes more, and keeps its jobs', async () => {
  const cwd = scratch({ '.logidx/logidx.toml': '[index.main]\nmerge = false\n' });
  const texts = ['a', 'b', 'c', 'd'];
  for (const text of texts.slice(0, -1)) {
    writeFileSync(`${cwd}/${text}.log`, `${text}\n`);
    await ingestHere(cwd, [`${text}.log`]);
  }
  const earlier = await serveHere({ cwd });
  await earlier.post([{ event: texts.at(-1) }]);
  await earlier.stop();
  writeFileSync(`${cwd}/.logidx/logidx.toml`, '');

  const server = await serveHere({ cwd });
  await server.post([{ event: 'e' }]);
  const { sid } = (await server.form('/services/search/jobs', { search: '*', exec_mode: 'blocking' })).json;
  const warm = () => server.results('| dbinspect index=main | where state="warm" | table eventCount');
  await expect.poll(warm, PATIENCE).toEqual([{ eventCount: '4' }]);
  expect((await server.call(`/services/search/jobs/${sid}/results`)).json.results).toHaveLength(5);
  await server.post([{ event: 'f' }]);
  expect(await server.texts()).toEqual([...texts, 'e', 'f']);
  await server.stop();
  expect(server.stderr).toBe('');
});
