import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { makeCertificate } from '../support/certificate.js';
import { PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { startSplunk } from './splunk-stand-in.js';
import { run, startServer, TOKEN } from './support.js';

const tool = async (program, args, cwd) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...process.env, TZ: 'UTC' } })).stdout;
const curl = (...args) => tool('curl', ['--silent', '--show-error', '--noproxy', '*', ...args]);

test("curl posts and searches as Splunk's manuals do", async () => {
  const { url } = await startServer();
  const log = join(scratch({ 'app.log': asText(logLines('app', 0, 40_000)) }), 'app.log');
  const success = '{"text":"Success","code":0}';
  expect(
    await curl(`${url}/services/collector/event`, '-H', `Authorization: Splunk ${TOKEN}`, '-d', '{"event":"a+b=100%"}'),
  ).toBe(success);
  expect(
    await curl(`${url}/services/collector/raw?sourcetype=app`, '-u', `x:${TOKEN}`, '--data-binary', `@${log}`),
  ).toBe(success);

  const exported = (search, mode) =>
    curl(
      '-u',
      `admin:${TOKEN}`,
      `${url}/services/search/v2/jobs/export`,
      '--data-urlencode',
      `search=${search}`,
      '-d',
      `output_mode=${mode}`,
    );
  expect(await exported('search * | stats count by sourcetype', 'csv')).toBe(
    'sourcetype,count\napp,40000\nhttpevent,1\n',
  );
  expect(await exported('search sourcetype=httpevent', 'raw')).toBe('a+b=100%\n');
  expect(await curl('-H', `Authorization: Bearer ${TOKEN}`, `${url}/metrics`)).toMatch(/^logidx_events_total 40001$/m);
});

test('logger sends in each of its formats and framings', async () => {
  const server = await startServer({ args: ['--syslog-tcp', '0', '--syslog-udp', '0'] });
  const ways = [['--udp'], ['--tcp'], ['--tcp', '--octet-count']].flatMap((way) =>
    ['--rfc3164', '--rfc5424'].map((format) => [...way, format]),
  );
  for (const [n, way] of ways.entries()) {
    const port = server.syslogPort(way[0].slice(2));
    await tool('logger', [
      '--server',
      '127.0.0.1',
      '--port',
      `${port}`,
      ...way,
      '--tag',
      'shop',
      '--priority',
      'user.err',
      `failed n=${n}`,
    ]);
  }
  const search = 'failed process=shop level=error earliest=-10m latest=+1m | sort n | table n';
  await expect.poll(() => server.results(search), PATIENCE).toEqual(ways.map((_, n) => ({ n: `${n}` })));
});

test('with TLS, clients that trust the certificate are served, and a forwarder goes on from where it was', async () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 1)) });
  makeCertificate(cwd);
  const plain = await startServer({ cwd });
  await run(cwd, ['forward', 'app.log', '--to', plain.url, '--once']);
  await plain.end('SIGTERM');
  appendFileSync(join(cwd, 'app.log'), asText(logLines('app', 1, 1)));
  const { url } = await startServer({
    cwd,
    port: plain.port,
    args: ['--tls-cert', 'cert.pem', '--tls-key', 'key.pem'],
  });
  const env = { NODE_EXTRA_CA_CERTS: join(cwd, 'cert.pem') };

  expect(await curl('--cacert', env.NODE_EXTRA_CA_CERTS, `${url}/services/collector/health`)).toMatch(/HEC is healthy/);
  expect((await run(cwd, ['forward', 'app.log', '--to', url, '--once'], { env })).status).toBe(0);
  expect((await run(cwd, ['search', '--server', url, 'app', '--oldest-first'], { env })).stdout).toBe(
    asText(logLines('app', 0, 2)),
  );
  expect((await run(cwd, ['search', '--server', url, 'app'])).stderr).toMatch(/NODE_EXTRA_CA_CERTS/);
  expect((await run(scratch(), ['serve', '--port', '0', '--tls-cert', env.NODE_EXTRA_CA_CERTS])).stderr).toMatch(
    /both/,
  );
});

test("Splunk's stock certificate is trusted by its issuer or itself, and never by default", async () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 1)) });
  const openssl = (line) => tool('openssl', line.split(' '), cwd);
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  await openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /O=Splunk/CN=SplunkCommonCA`);
  const stock = 'SplunkServerDefaultCert';
  for (const [name, subject] of Object.entries({ own: stock, other: stock, named: 'splunk.example.com' })) {
    await openssl(`req ${newKey} -keyout ${name}.key -out ${name}.csr -subj /CN=${subject}/O=SplunkUser`);
    await openssl(`x509 -req -in ${name}.csr -CA ca.pem -CAkey ca.key -CAcreateserial -out ${name}.pem`);
  }
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const start = (name) =>
    startSplunk({ tls: { key: read(`${name}.key`), cert: read(`${name}.pem`) + read('ca.pem') } });
  const [splunk, misnamed] = [await start('own'), await start('named')];
  const cases = [
    [splunk, 2, /--tls-ca/, []],
    [splunk, 2, /self.signed certificate/, ['--tls-ca', 'other.pem']],
    [splunk, 2, /has no PEM certificate/, ['--tls-ca', 'app.log']],
    [splunk, 0, /Sent 1 event/, ['--tls-ca', 'ca.pem']],
    [splunk, 0, /Sent 1 event/, ['--tls-ca', 'own.pem']],
    [misnamed, 2, /Use a name that its certificate has/, ['--tls-ca', 'ca.pem']],
  ];
  for (const [n, [{ url }, status, said, flags]] of cases.entries()) {
    const ending = await run(cwd, ['forward', 'app.log', '--to', url, '--once', '--state', `s${n}`, ...flags]);
    expect(ending, flags.join(' ')).toMatchObject({ status, stderr: expect.stringMatching(said) });
  }
  expect(misnamed.texts()).toHaveLength(0);
  expect(splunk.texts()).toHaveLength(2);
});
