import { randomUUID } from 'node:crypto';
import splunk from 'splunk-sdk';
import { expect, test } from 'vitest';
import { grant, RUNAWAY, run, TOKEN } from '../server/support.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { startBalancer } from './balancer.js';
import { clustersOnMinio, countOn, envelopesOf, SLOWLY } from './support.js';

const JOBS = '/services/search/jobs';
/** About 40 MB of results, which is more than the sockets between a node and its client can hold. */
const LARGE = `| makeresults count=20000 | streamstats count as n | eval text="${'é€'.repeat(400)}" | table n text`;

const startCluster = clustersOnMinio();

const sidOf = async (node, search, params, init) =>
  (await node.form(JOBS, { search, exec_mode: 'blocking', ...params }, init)).json.sid;
const listed = async (node, query = '', init) =>
  (await node.call(`${JOBS}?${query}`, init)).json.entry.map(({ content }) => content.sid);
const answerOf = async (call) => {
  const { status, text } = await call;
  return { status, text };
};
const openResults = (node, sid, token = TOKEN) =>
  fetch(`${node.url}${JOBS}/${sid}/results?output_mode=csv`, { headers: { authorization: `Splunk ${token}` } });

async function tokenOnAll(nodes, name, can, limits) {
  const token = await grant(nodes[0].cwd, name, can, limits);
  for (const node of nodes)
    await expect.poll(async () => (await node.call('/services/server/info', { token })).status, SLOWLY).toBe(200);
  return token;
}

test('behind a balancer, splunk-sdk logs in, tracks, pages and cancels, and outlives a node', async () => {
  const { nodes } = await startCluster();
  const balancer = await startBalancer(nodes);
  await balancer.post(envelopesOf(250, (i) => `n=${i}`));
  const credentials = { username: 'admin', password: TOKEN };
  const service = new splunk.Service({ scheme: 'http', host: '127.0.0.1', port: balancer.port, ...credentials });
  await service.login();
  const track = (job) => new Promise((done, error) => job.track({ period: 20 }, { done, error, failed: error }));

  const job = await service.search('search * | sort n | table n', {});
  await track(job);
  for (const offset of [0, 100, 200])
    expect((await job.results({ count: 2, offset }))[0].rows).toEqual([[`${offset}`], [`${offset + 1}`]]);
  for (const _ of nodes) expect((await service.jobs().fetch()).list().map(({ sid }) => sid)).toEqual([job.sid]);
  await job.cancel();
  for (const _ of nodes) await expect(service.getJob(job.sid)).rejects.toMatchObject({ status: 404 });

  const [doomed, survivor] = nodes;
  const { sessionKey } = (await doomed.form('/services/auth/login', { password: TOKEN })).json;
  const sids = [await sidOf(doomed, LARGE), await sidOf(doomed, '*', { id: 'chosen' })];
  const kept = await sidOf(survivor, '* | stats count');
  const reading = await openResults(survivor, sids[0]);
  doomed.child.kill('SIGKILL');
  await doomed.exit;

  await expect(reading.text()).rejects.toThrow();
  for (const sid of sids) {
    const ask = () => answerOf(balancer.call(`${JOBS}/${sid}`, { token: sessionKey }));
    expect((await ask()).text).toMatch(/run the search again/i);
    await expect.poll(ask, SLOWLY).toEqual({ status: 404, text: expect.stringMatching(/run the search again/i) });
  }
  expect(await listed(balancer)).toEqual([kept]);
  const again = await service.search('search * | stats count', { id: 'chosen' });
  await track(again);
  expect((await again.results({}))[0].rows).toEqual([['250']]);
});

test("every node gives the same answers as the job's own", async () => {
  const { nodes } = await startCluster(2, { natsConfig: 'max_payload: 65536' });
  const [owner, other] = nodes;
  await owner.post(envelopesOf(150, (i) => `n=${i}`));
  const events = await sidOf(owner, '*');
  const empty = await sidOf(owner, 'absent');
  const table = await sidOf(owner, `* | eval pad="${'x'.repeat(100_000)}" | stats count by n`, { id: 'table' });
  const large = await sidOf(owner, LARGE);
  const running = await sidOf(owner, RUNAWAY, { exec_mode: 'normal' });
  const undated = async (call) => {
    const { status, text } = await call;
    return { status, text: text.replace(/<updated>[^<]*|"updated":"[^"]*"/g, '') };
  };
  const same = async (path, init) => {
    const [own, relayed] = [await undated(owner.call(JOBS + path, init)), await undated(other.call(JOBS + path, init))];
    expect(relayed.status, path).toBe(own.status);
    expect(relayed.text === own.text, path).toBe(true);
    return own.status;
  };

  for (const sid of [events, empty, table]) {
    for (const mode of ['xml', 'json', 'json_rows', 'json_cols', 'csv', 'raw', 'wrong'])
      for (const part of ['', '/results', '/events', '/results_preview'])
        await same(`/${sid}${part}?output_mode=${mode}`);
    expect(await same(`/${sid}/results?offset=7&count=3&f=n`)).toBe(200);
    expect(await same(`/${sid}/results`, { body: `f=n&f=${'y'.repeat(200_000)}` })).toBe(200);
    expect(await same(`/${sid}/results?search=head`)).toBe(400);
    expect(await same(`/${sid}/control`, { body: 'action=pause' })).toBe(400);
  }
  expect(await same(`/${large}/results?output_mode=csv`)).toBe(200);
  expect(await same(`/${running}/results`)).toBe(204);
  expect(await same('/unknown')).toBe(404);

  expect((await other.form(JOBS, { search: '*', id: 'table' })).status).toBe(409);
  expect((await other.form(JOBS, { search: '*', id: events })).status).toBe(400);
  const racing = await Promise.all(nodes.map((node) => node.form(JOBS, { search: '*', id: 'raced' })));
  expect(racing.map(({ status }) => status)).toContain(409);
  await other.call(`${JOBS}/raced`, { method: 'DELETE' });

  await other.form(`${JOBS}/${running}/control`, { action: 'finalize' });
  await other.form(`${JOBS}/${running}/control`, { action: 'setttl', ttl: '999' });
  expect((await owner.call(`${JOBS}/${running}`)).json.entry[0].content).toMatchObject({ isFinalized: true, ttl: 999 });

  const newest = await sidOf(other, '*');
  expect((await other.call(`${JOBS}/${empty}`, { method: 'DELETE' })).status).toBe(200);
  for (const node of nodes) {
    expect(await listed(node, 'count=0')).toEqual([newest, running, large, table, events]);
    expect(await listed(node, 'count=2&offset=1')).toEqual([running, large]);
    expect((await node.call(`${JOBS}?count=1`)).json.paging).toEqual({ total: 5, perPage: 1, offset: 0 });
  }

  owner.child.kill('SIGSTOP');
  const [status, list] = await Promise.all([other.call(`${JOBS}/${events}`), other.call(JOBS)]);
  owner.child.kill('SIGCONT');
  expect(status.text).toMatch(/Run the search again/);
  expect(list.json.entry).toHaveLength(1);
  await expect.poll(() => listed(other), SLOWLY).toHaveLength(5);
});

test("a token's rights hold on every node, and its sessions and replies end with it", async () => {
  const { nodes } = await startCluster(2);
  const [owner, other] = nodes;
  await owner.post([{ event: 'open', index: 'web' }, { event: 'private' }]);
  const ann = await tokenOnAll(nodes, 'ann', 'search', { indexes: ['web'] });
  const bob = await tokenOnAll(nodes, 'bob', 'search');
  const shipper = await tokenOnAll(nodes, 'shipper', 'ingest');
  const { sessionKey } = (await other.form('/services/auth/login', { password: ann })).json;
  const asAnn = { token: sessionKey };
  const sids = [await sidOf(owner, 'index=*', {}, asAnn), await sidOf(owner, 'index=*', { id: 'anns' }, asAnn)];

  const unknown = await answerOf(other.call(`${JOBS}/unknown`, { token: bob }));
  for (const sid of sids) {
    for (const token of [ann, sessionKey, TOKEN])
      expect((await other.call(`${JOBS}/${sid}/results?output_mode=raw`, { token })).text).toBe('open\n');
    for (const [path, init] of [
      [''],
      ['/results'],
      ['/control', { body: 'action=cancel' }],
      ['', { method: 'DELETE' }],
    ])
      expect(await answerOf(other.call(`${JOBS}/${sid}${path}`, { ...init, token: bob }))).toEqual(unknown);
    expect((await other.call(`${JOBS}/${sid}`, { token: shipper })).status).toBe(403);
  }
  expect(await listed(other, '', { token: bob })).toEqual([]);
  expect(await listed(other, '', asAnn)).toEqual(sids.toReversed());

  const reading = await openResults(other, await sidOf(owner, LARGE, {}, asAnn), sessionKey);
  await run(owner.cwd, ['token', 'revoke', 'ann']);
  for (const node of nodes) await expect.poll(async () => (await node.call(JOBS, asAnn)).status, SLOWLY).toBe(401);
  // The node looks at the token of a reply once a second, so the rest is read slowly.
  const readOn = async () => {
    for await (const _ of reading.body) await new Promise((resolve) => setTimeout(resolve, 20));
  };
  await expect(readOn()).rejects.toThrow();
});

test('behind a balancer, ack ids are distinct and outlive their node, and the commands work', async () => {
  const cluster = await startCluster();
  const { nodes } = cluster;
  const balancer = await startBalancer(nodes);
  const headers = { 'x-splunk-request-channel': randomUUID() };
  const send = async (i) => (await balancer.post([{ event: `acked ${i}` }], { headers })).json.ackId;
  const ask = async (node, acks, init) =>
    Object.values(
      (await node.call('/services/collector/ack', { body: JSON.stringify({ acks }), headers, ...init })).json.acks,
    );
  const ids = await Promise.all(Array.from({ length: 30 }, (_, i) => send(i)));
  const otherToken = await tokenOnAll(nodes, 'shipper', 'ingest');

  const cwd = scratch({ 'a.log': asText(logLines('forwarded', 0, 30_000)) });
  const forwarding = run(cwd, ['forward', 'a.log', '--once', '--to', balancer.url]);
  await expect.poll(() => countOn(nodes[1], 'forwarded'), SLOWLY).toBeGreaterThan(0);
  nodes[0].child.kill('SIGKILL');
  await nodes[0].exit;
  nodes.push(await cluster.join({ cwd: nodes[0].cwd }));
  for (let i = 30; i < 36; i++) ids.push(await send(i));

  expect(new Set(ids.filter(Number.isSafeInteger)).size).toBe(36);
  for (const node of nodes.slice(1)) {
    expect(await ask(node, ids)).toEqual(ids.map(() => true));
    expect(await ask(node, [-1, 0, 1, ids[0] + 1])).toEqual([false, false, false, false]);
    expect(await ask(node, [ids[0]], { headers: { 'x-splunk-request-channel': randomUUID() } })).toEqual([false]);
    expect(await ask(node, [ids[0]], { token: otherToken })).toEqual([false]);
  }
  expect((await forwarding).status).toBe(0);
  await cluster.settled();
  expect(await countOn(balancer, 'acked')).toBe(36);
  const counted = await run(cwd, ['search', '--server', balancer.url, 'forwarded | stats count', '--format', 'csv']);
  expect(counted.stdout).toBe('count\n30000\n');
});
