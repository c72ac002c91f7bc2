import { execFile, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { clustersOnMinio, SLOWLY } from '../cluster/support.js';
import { PATIENCE, watched } from '../support/cli.js';
import { asText, scratch } from '../support/scratch.js';
import { ACCESS_LINE, ENCODINGS, exportOf, NANOS, pushOf, recordOf, sendLoki, sendOtlp, TRACE_ID } from './push.js';
import { startServer } from './support.js';

const startCluster = clustersOnMinio();

test("rsyslog forwards with the manual's configuration, and keeps what comes while the server is down", async () => {
  const first = await startServer({ args: ['--syslog-tcp', '0'] });
  const port = first.syslogPort('tcp');
  const folder = scratch();
  const manual = readFileSync(`${import.meta.dirname}/../../docs/shippers.md`, 'utf8');
  const [action] = /^action\(type="omfwd".*?\)$/ms.exec(manual);
  // It reads only a socket of the test's own, and not the system's.
  const config = `global(workDirectory="${folder}")
    module(load="imuxsock" SysSock.Use="off")
    input(type="imuxsock" Socket="${folder}/log" RateLimit.Interval="0")
    ${action.replace(/target="\S+" port="\d+"/, `target="127.0.0.1" port="${port}"`)}`;
  writeFileSync(`${folder}/rsyslog.conf`, config);
  const env = { ...process.env, TZ: 'America/New_York' };
  const rsyslog = watched(spawn('rsyslogd', ['-n', '-f', `${folder}/rsyslog.conf`, '-i', `${folder}/pid`], { env }));
  await expect.poll(() => existsSync(`${folder}/log`) || rsyslog.stderr, PATIENCE).toBe(true);
  const log = (...args) => promisify(execFile)('logger', ['--socket', `${folder}/log`, ...args], { env });

  writeFileSync(`${folder}/lines`, asText(Array.from({ length: 1000 }, (_, n) => `refused n=${n}`)));
  await log('--tag', 'shop', '--id=42', '--priority', 'daemon.err', '--file', `${folder}/lines`);
  await log('--tag', 'nginx', ACCESS_LINE);
  const recent = 'earliest=-10m latest=+10m';
  await expect
    .poll(() => first.results(`${recent} process=shop | stats count dc(n) as distinct by _level pid`), PATIENCE)
    .toEqual([{ _level: 'error', pid: '42', count: '1000', distinct: '1000' }]);
  await expect
    .poll(() => first.results(`${recent} process=nginx | table clientip status useragent`), PATIENCE)
    .toEqual([{ clientip: '10.1.2.3', status: '503', useragent: 'curl/8.5' }]);

  await first.end('SIGKILL');
  await log('--tag', 'shop', 'meanwhile');
  const second = await startServer({ cwd: first.cwd, args: ['--syslog-tcp', String(port)] });
  await expect.poll(() => second.texts('meanwhile'), PATIENCE).toHaveLength(1);
  expect(await second.texts('refused')).toHaveLength(1000);
});

test('what a node acknowledges by OTLP or Loki is found on another, after that node is killed', async () => {
  const [sender, reader] = (await startCluster(2)).nodes;
  for (const encoding of ENCODINGS) {
    const record = recordOf('sent', {}, { severityNumber: 17, traceId: TRACE_ID });
    expect((await sendOtlp(sender, encoding, exportOf([record], { 'service.name': 'shop' }))).status).toBe(200);
    const push = pushOf({ app: 'shop', level: 'error' }, [NANOS, 'pushed', { trace_id: TRACE_ID }]);
    expect((await sendLoki(sender, encoding, push)).status).toBe(204);
  }
  await sender.end('SIGKILL');
  const search = `${TRACE_ID} service.name=shop _level=error | stats count by sourcetype`;
  await expect
    .poll(async () => (await reader.oneshot(search)).json.results, SLOWLY)
    .toEqual(['loki', 'otlp'].map((sourcetype) => ({ sourcetype, count: '2' })));
  expect((await reader.call('/services/data/indexes/main')).json.entry[0].content.totalEventCount).toBe(4);
});
