import { expect, test } from 'vitest';
import { clustersOnMinio, envelopesOf, SLOWLY } from '../cluster/support.js';

const startCluster = clustersOnMinio();

test("one node's LOGIDX_TOKEN retires the printed token on all, and grants of lookups hold on all", async () => {
  const cluster = await startCluster(0);
  const first = await cluster.join({ env: { LOGIDX_TOKEN: undefined } });
  const [, printed] = /export LOGIDX_TOKEN=(\S+)/.exec(first.stderr);
  const { sessionKey } = (await first.form('/services/auth/login', { password: printed })).json;
  const statusOf = async (node, token) => (await node.call('/services/server/info', { token })).status;
  expect(await statusOf(first, sessionKey)).toBe(200);

  const second = await cluster.join();
  expect(second.stderr).toMatch(/revoked for good/);
  expect(await statusOf(second, printed)).toBe(401);
  await expect.poll(() => statusOf(first, printed), SLOWLY).toBe(401);
  expect(await statusOf(first, sessionKey)).toBe(401);

  await second.post(envelopesOf(20, () => 'user=ann'));
  for (const name of ['teams', 'salaries'])
    await second.results(`| makeresults | eval user="ann", fact="${name}" | table user fact | outputlookup ${name}`);
  const token = await second.addToken('oncall', '--can', 'search', '--index', 'main', '--lookup', 'teams');
  await expect.poll(() => statusOf(first, token), SLOWLY).toBe(200);
  const lookedUp = async (name) =>
    (await first.oneshot(`* | lookup ${name} user | stats count by fact`, {}, { token })).json;
  expect((await lookedUp('teams')).results).toEqual([{ fact: 'teams', count: '20' }]);
  expect((await lookedUp('salaries')).messages[0].text).toMatch(/may not use a lookup/);
});
