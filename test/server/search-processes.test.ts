import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PATIENCE } from '../support/cli.js';
import { RUNAWAY, startServer, TOKEN } from './support.js';

const JOBS = '/services/search/jobs';
const onLinux = test.runIf(process.platform === 'linux');

const childrenOf = ({ child: { pid } }) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);

/** An orphan that has ended stays a zombie where nothing reaps it. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

onLinux('a process that is killed fails only its own search, and none outlives a cancel or the server', async () => {
  const server = await startServer();
  const start = (id) => server.form(JOBS, { search: RUNAWAY, id });
  const job = async (id) => (await server.call(`${JOBS}/${id}`)).json.entry[0].content;
  await start('killed');
  const [killed] = childrenOf(server);
  await start('cancelled');
  process.kill(killed, 'SIGKILL');
  await expect
    .poll(() => job('killed'), PATIENCE)
    .toMatchObject({ isFailed: true, messages: [{ text: expect.stringMatching(/was killed/) }] });
  expect((await job('cancelled')).dispatchState).toBe('RUNNING');
  await server.call(`${JOBS}/cancelled`, { method: 'DELETE' });
  await expect.poll(() => childrenOf(server), PATIENCE).toEqual([]);

  const count = () => server.results('| makeresults | stats count');
  await count();
  const [idle] = childrenOf(server);
  await count();
  expect(childrenOf(server)).toEqual([idle]);
  process.kill(idle, 'SIGKILL');
  await expect.poll(() => childrenOf(server), PATIENCE).toEqual([]);

  await start('stuck');
  expect(await count()).toEqual([{ count: '1' }]);
  const children = childrenOf(server);
  expect(children).toHaveLength(2);
  await server.end('SIGKILL');
  await expect.poll(() => children.filter(isRunning), PATIENCE).toEqual([]);
  expect(server.stderr).toMatch(/^The search page .*\nServing .*\n$/);
});

onLinux('a signal to all of its processes stops the server in order, and a search under way still ends', async () => {
  const server = await startServer({ detached: true });
  const body = JSON.stringify({ query: `| makeresults count=20000 | eval text="${'x'.repeat(1000)}"` });
  const reply = await fetch(`${server.url}/logidx/v1/search`, {
    method: 'POST',
    body,
    headers: { authorization: `Splunk ${TOKEN}` },
  });
  const children = childrenOf(server);
  process.kill(-server.child.pid, 'SIGINT');
  for (const pid of children) process.kill(pid, 'SIGTERM');
  expect((await reply.text()).trim().split('\n').at(-1)).toMatch(/^\{"kind":"end","count":20000,/);
  expect([await server.exit, server.stderr]).toEqual([
    0,
    expect.stringMatching(/^The search page .*\nServing .*\nStopped\. .*\n$/),
  ]);
  expect(children.filter(isRunning)).toEqual([]);
});
