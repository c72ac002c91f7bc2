/** Alerts with a real Alertmanager, and in a real cluster. */

import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clustersOnMinio } from '../cluster/support.js';
import { freePort, run, startServer } from '../server/support.js';
import { jsonLines, watched } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { alertsToml, eventually, startReceiver } from './support.js';

const startCluster = clustersOnMinio();

async function startAlertmanager(port, hook) {
  const route = 'route: {receiver: hook, group_wait: 0s, group_interval: 1s, group_by: ["..."]}';
  const folder = scratch({ 'am.yml': `${route}\nreceivers: [{name: hook, webhook_configs: [{url: "${hook}"}]}]\n` });
  const flags = [
    '--config.file=am.yml',
    '--storage.path=data',
    `--web.listen-address=127.0.0.1:${port}`,
    '--cluster.listen-address=',
  ];
  watched(spawn('prometheus-alertmanager', flags, { cwd: folder }));
  await eventually(() => fetch(`http://127.0.0.1:${port}/-/ready`).then(({ ok }) => ok, String)).toBe(true);
}

test('an alert reaches Alertmanager through an outage and a kill, and a state is resolved', async () => {
  const [port, receiver] = [await freePort(), await startReceiver()];
  const alertmanager = `http://127.0.0.1:${port}`;
  const settings = alertsToml(
    { name: 'disk errors', search: 'disk | table _raw a.b', alertmanager },
    {
      name: 'quiet',
      search: 'heartbeat',
      window: '1h',
      when: 'no results',
      alertmanager: `${alertmanager}/api/v2/alerts`,
    },
  );
  const cwd = scratch({ '.logidx/logidx.toml': settings });
  const first = await startServer({ cwd });
  await first.post([{ event: 'disk one a.b=1' }]);
  await eventually(() => first.stderr).toContain('Alert disk errors: Alertmanager could not be reached (ECONNREFUSED)');
  await first.post([{ event: 'disk two' }]);
  await first.end('SIGKILL');

  await startAlertmanager(port, receiver.url);
  const second = await startServer({ cwd });
  const passedOn = (name) =>
    receiver.posts.flatMap(({ alerts }) => alerts).filter(({ labels }) => labels.alertname === name);
  await eventually(() =>
    passedOn('disk errors')
      .flatMap(({ annotations }) => annotations.description.split('\n'))
      .sort(),
  ).toEqual(['disk one a.b=1', 'disk two']);
  await eventually(() => passedOn('quiet').map(({ status }) => status)).toEqual(['firing']);
  await second.post([{ event: 'heartbeat' }]);
  await eventually(() => passedOn('quiet').map(({ status }) => status)).toEqual(['firing', 'resolved']);
});

test("one node runs a cluster's alerts, and another goes on from where it was killed", async () => {
  const [{ nodes }, receiver] = [await startCluster(2), await startReceiver()];
  writeFileSync(
    join(nodes[0].cwd, '.logidx/logidx.toml'),
    alertsToml({ name: 'errors', search: 'boom', webhook: receiver.url }),
  );
  const stateOn = async ({ cwd }) => jsonLines((await run(cwd, ['alerts', '--format', 'json'])).stdout)[0]?.state;
  for (const node of nodes) await eventually(() => stateOn(node)).toBe('calm');
  await Promise.all(nodes.map((node, i) => node.post([{ event: `boom ${i}` }])));
  await eventually(() => receiver.words('errors')).toEqual(['0', '1']);
  const running = nodes.filter(({ stderr }) => stderr.includes('Alert errors: '));
  expect(running).toHaveLength(1);
  await running[0].end('SIGKILL');
  await nodes.find((node) => node !== running[0]).post([{ event: 'boom 2' }]);
  await eventually(() => receiver.words('errors')).toEqual(['0', '1', '2']);
});
