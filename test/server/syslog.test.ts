import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Framer } from '../../src/server/syslog/framing.js';
import { PATIENCE } from '../support/cli.js';
import { run, startServer, TOKEN } from './support.js';

test('both framings give the same messages wherever the stream is cut', () => {
  const message = fc.tuple(fc.stringMatching(/^<13>[a-c1 <]{0,20}x$/), fc.constantFrom('count', '\n', '\r\n', '\0'));
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 30 }), (messages, size) => {
      const texts = messages.map(([text, framing]) => (framing === 'count' ? `${text}\nmore` : text + framing));
      const stream = Buffer.from(
        texts.map((text, i) => (messages[i][1] === 'count' ? `${text.length} ${text}` : text)).join(''),
      );
      const [framer, found] = [new Framer(), []];
      for (let at = 0; at < stream.length; at += size)
        framer.push(stream.subarray(at, at + size), (one) => found.push(String(one)));
      expect(found).toEqual(texts);
    }),
    { seed: 1 },
  );
});

test('a message has the time and host of its header, or else of its arrival', async () => {
  const server = await startServer({ args: ['--syslog-tcp', '0', '--syslog-udp', '0', '--syslog-index', 'net'] });
  const lines = [
    '<11>1 2026-03-14T09:00:00.123456+02:00 web1 shop 42 - - n=1',
    '<13>Mar  4 2026 09:00:00 router sshd[7]: n=2',
    '<13>Mar 14 09:00:00 cron[9]: n=3',
    '<13>1 - db1 pg - - - n=4',
    'no header n=5',
    '<13>1 9999-12-31T23:59:59Z clockless app - - - n=7',
  ];
  connect(server.syslogPort('tcp'), '127.0.0.1').end(lines.join('\n'));
  const udp = createSocket('udp4');
  udp.send('<13>Mar 14 09:00:00 edge app: n=6\n', server.syslogPort('udp'), '127.0.0.1', () => udp.close());

  const search =
    'index=net sourcetype=syslog | eval host=if(host=splunk_server, "peer", host) | sort n | table _time host process source';
  await expect.poll(() => server.results(search), PATIENCE).toHaveLength(7);
  expect(await server.results(search)).toMatchObject([
    {
      _time: '2026-03-14T07:00:00.123456+00:00',
      host: 'web1',
      process: 'shop',
      source: `tcp:${server.syslogPort('tcp')}`,
    },
    { _time: '2026-03-04T09:00:00.000+00:00', host: 'router' },
    { _time: expect.stringContaining('-03-14T09:00:00'), host: 'peer' },
    { host: 'db1' },
    { host: 'peer' },
    { host: 'edge', source: `udp:${server.syslogPort('udp')}` },
    { _time: expect.stringMatching(/^2\d{3}-/), host: 'clockless' },
  ]);
});

test('what a connection has sent is stored when the server stops', async () => {
  const server = await startServer({ args: ['--syslog-tcp', '0'] });
  const socket = connect({ port: server.syslogPort('tcp'), host: '127.0.0.1', allowHalfOpen: true });
  await once(socket, 'connect');
  socket.write('<13>whole\n<13>unended');
  await expect.poll(() => server.texts(), PATIENCE).toHaveLength(1);
  expect(await server.end('SIGTERM')).toBe(0);
  socket.destroy();
  expect((await run(server.cwd, ['search', '*'])).stdout).toBe('<13>unended\n<13>whole\n');
});

test('a request that comes to the syslog port by mistake is not stored, with its token', async () => {
  const server = await startServer({ args: ['--syslog-tcp', '0'] });
  const url = `http://127.0.0.1:${server.syslogPort('tcp')}/services/collector`;
  await expect(fetch(url, { headers: { authorization: `Splunk ${TOKEN}` } })).rejects.toThrow();
  await expect.poll(() => server.stderr, PATIENCE).toMatch(/spoke HTTP to the port for plain syslog/);
  expect(await server.texts()).toEqual([]);
});
