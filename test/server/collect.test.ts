import { expect, test, vi } from 'vitest';
import { HttpSearcher } from '../../src/client/http-searcher.js';
import { mmdb, PLACES } from '../support/mmdb.js';
import { scratch } from '../support/scratch.js';
import { grant, run, startServer, TOKEN } from './support.js';

const ROWS = '| makeresults count=3 | streamstats count AS n';

test('collect stores events durably through the server, and beside it', async () => {
  const server = await startServer();
  const { cwd, url } = server;
  expect(await server.results(`${ROWS} | collect index=a | stats count`)).toEqual([{ count: '3' }]);
  expect((await run(cwd, ['search', '--server', url, `${ROWS} | collect index=a`])).status).toBe(0);
  expect((await run(cwd, ['search', `${ROWS} | collect index=a`])).status).toBe(0);
  vi.stubEnv('LOGIDX_TOKEN', TOKEN);
  const page = await new HttpSearcher(url).ask('search', {
    query: `${ROWS} | collect index=a`,
    direction: 1,
    limit: 2,
  });
  vi.unstubAllEnvs();
  expect(page.rows).toHaveLength(2);
  await server.end('SIGKILL');
  expect((await run(cwd, ['search', '--format', 'csv', 'index=a | stats count sum(n) AS n'])).stdout).toBe(
    'count,n\n12,24\n',
  );
});

test('a token adds events only where it may ingest, and any may use the location database', async () => {
  const server = await startServer({ cwd: scratch({ '.logidx/lookups/city.mmdb': mmdb(PLACES) }) });
  const reader = await grant(server.cwd, 'reader', 'search', { indexes: ['own'] });
  const writer = await grant(server.cwd, 'writer', 'all', { indexes: ['own'] });
  const refusal = async (query, token) => (await server.oneshot(query, {}, { token })).json.messages[0].text;
  expect(await refusal(`${ROWS} | collect index=own`, reader)).toMatch(/may only read/);
  expect(await refusal(`${ROWS} | collect index=other`, writer)).toMatch(/may write only to own/);
  expect(await refusal(`${ROWS} | map search="| makeresults | collect index=other"`, writer)).toMatch(/only to own/);
  await server.results(`${ROWS} | eval index="other", ip="192.0.2.1" | collect index=own output_format=hec`, {
    token: writer,
  });
  expect(await server.results('* | stats count BY index')).toEqual([{ index: 'own', count: '3' }]);
  expect(await server.results('* | iplocation ip | stats count BY City', { token: reader })).toEqual([
    { City: 'Munich', count: '3' },
  ]);
});
