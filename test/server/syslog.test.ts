import { createHash } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { SyslogConnection } from '../../src/server/protocols/syslog/connection.js';
import { Framer } from '../../src/server/protocols/syslog/framing.js';
import { otherProtocolIn } from '../../src/server/protocols/syslog/sniff.js';
import { PATIENCE } from '../support/cli.js';
import { serveHere } from './in-process.js';
import { sharedServer } from './shared-server.js';
import { run, TOKEN } from './support.js';

const server = sharedServer({
  args: ['--syslog-tcp', '0', '--syslog-udp', '0', '--syslog-index', 'net'],
  index: 'net',
});
const bytes = (text) => Buffer.from(text, 'latin1');
const noise = (seed, outputLength) => createHash('shake256', { outputLength }).update(String(seed)).digest();
const portOf = ({ syslogUrls }) => Number(new URL(syslogUrls[0]).port);
const GELF = '{"version":"1.1","host":"web1","short_message":"hello"}';

/** What a connection gives and refuses, when its bytes come `size` at a time. */
function readStream(stream, size) {
  const [messages, refusals] = [[], []];
  const connection = new SyslogConnection((what) => refusals.push(what));
  const use = (message) => message.length > 0 && messages.push(message.toString('latin1'));
  for (let at = 0; at < stream.length; at += size) connection.push(stream.subarray(at, at + size), use);
  connection.end(use);
  return { messages, refusals };
}

test.each([
  ['HTTP', bytes('POST /services/collector HTTP/1.1\r\nAuthorization: Splunk secret\r\n\r\n<13>body\n')],
  ['HTTP', bytes(`GET /${'a'.repeat(900)}?token=secret HTTP/1.1\nHost: a\n\n`)],
  ['HTTP', bytes('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n')],
  ['TLS', bytes('\x16\x03\x01\x02\0\x01\0\x01\xfc\x03\x03')],
  ['SSH', bytes('SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n')],
  ['RELP', bytes('1 open 86 relp_version=0\nrelp_software=librelp\ncommands=syslog\n')],
  ['Lumberjack', bytes(`2W\0\0\0\x012J\0\0\0\x01\0\0\0\x37${GELF}`)],
  ['Splunk', bytes(`${'--splunk-cooked-mode-v3--'.padEnd(128, '\0')}${'web1'.padEnd(256, '\0')}8089`)],
  ['GELF', bytes(`\x1e\x0fmessage1\0\x02${GELF}`)],
  ['compressed', gzipSync(GELF)],
  ['compressed', deflateSync(GELF)],
  ['MessagePack', bytes('\x93\xa3app\xce\x69\xb5\x23\x90\x81\xa7message\xa5hello')],
  ['MessagePack', bytes('\x82\xa4host\xa4web1\xa3msg\xa5hello')],
  ['binary', bytes('\0\0\0\x25\0\x03\0\0user\0postgres\0database\0shop\0\0')],
  ['binary', Buffer.from('hello there\n', 'utf16le')],
  ['binary', noise(0, 3000)],
])('%s is refused, however it is cut (%#)', (name, stream) => {
  for (const size of [1, 7, stream.length])
    expect(readStream(stream, size)).toEqual({ messages: [], refusals: [expect.stringContaining(name)] });
  expect(otherProtocolIn(stream)).toContain(name);
});

test('random bytes are refused', () => {
  const kept = Array.from({ length: 300 }, (_, seed) => noise(seed, 200)).filter((one) => !otherProtocolIn(one));
  expect(kept).toEqual([]);
});

test.each([
  'ok\n',
  '<13>a payload may be binary: \x02\x03\x04\x05\xff\n',
  'caf\xe9 ferm\xe9\n',
  '\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0\n',
  '\x93\xfa\x96\x7b\x8c\xea \x82\xa0\x82\xa2\x82\xa4\n',
  '\x1b[31merror\x1b[m\x0f\x07\n',
  '8=FIX.4.2\x019=12\x0135=A\x01\n',
  'GET /index.html HTTP/1.1\n',
  'GET /index.html HTTP/1.1 200\n',
  '1 open file\n',
  'PROXY is down\n',
  `${GELF}\0`,
])('%j is kept, however it is cut', (line) => {
  const lines = [line, line, 'ERROR: next\n'];
  for (const size of [1, 1000])
    expect(readStream(bytes(lines.join('')), size)).toEqual({ messages: lines, refusals: [] });
  expect(otherProtocolIn(bytes(line))).toBeUndefined();
});

test.each([
  ['', 'PROXY TCP4 192.0.2.1 192.0.2.2 5000 514\r\n'],
  ['', '\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x01\xc0\0\x02\x02\x13\x88\x02\x02'],
  ['', '\x02\x03\x9c\x04\0\x05\xfe\n'],
  ['a line of plain text\n', `${noise(1, 1000).toString('latin1')}\n`],
  ['<13>first\n', `${noise(2, 1000).toString('latin1')}\n`],
])('the lines around a PROXY header or binary data are kept (%#)', (before, odd) => {
  for (const size of [1, 5000]) {
    const { messages, refusals } = readStream(bytes(`${before}${odd}<13>the next line\n`), size);
    expect(messages.join('')).toBe(`${before}<13>the next line\n`);
    expect(refusals).not.toEqual([]);
  }
});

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
    'n=* sourcetype=syslog | eval host=if(host=splunk_server, "peer", host) | sort n | table _time host process source';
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
  const server = await serveHere({ syslogTcp: 0 });
  const socket = connect({ port: portOf(server), host: '127.0.0.1', allowHalfOpen: true });
  await once(socket, 'connect');
  socket.write('<13>whole\n<13>unended');
  await expect.poll(() => server.texts(), PATIENCE).toHaveLength(1);
  await server.stop();
  socket.destroy();
  expect((await run(server.cwd, ['search', '*'])).stdout).toBe('<13>unended\n<13>whole\n');
});

test('a request that comes to the syslog port by mistake is not stored, with its token', async () => {
  const [before, refused] = [await server.texts(), await server.metric('syslog_refused_total')];
  const url = `http://127.0.0.1:${server.syslogPort('tcp')}/services/collector`;
  await expect(fetch(url, { headers: { authorization: `Splunk ${TOKEN}` } })).rejects.toThrow();
  const udp = createSocket('udp4');
  udp.send(gzipSync(GELF), server.syslogPort('udp'), '127.0.0.1', () => udp.close());
  await expect.poll(() => server.metric('syslog_refused_total'), PATIENCE).toBe(refused + 2);
  await expect.poll(() => server.stderr, PATIENCE).toMatch(/spoke HTTP to the port for plain syslog/);
  await expect.poll(() => server.stderr, PATIENCE).toMatch(/spoke a compressed protocol/);
  expect(await server.texts()).toEqual(before);
});

test('a line with no header is stored while its connection stays open', async () => {
  const socket = connect(server.syslogPort('tcp'), '127.0.0.1');
  socket.write('lonely\n');
  await expect.poll(() => server.texts('lonely'), PATIENCE).toEqual(['lonely']);
  socket.destroy();
});

const LOOPBACKS = Object.values(networkInterfaces())
  .flat()
  .filter(({ address }) => address === '127.0.0.1' || address === '::1')
  .map(({ address }) => address);

test.skipIf(process.platform !== 'linux').each(LOOPBACKS)(
  'datagrams that the kernel drops at %s are counted, and the rest stored',
  async (address) => {
    const own = await serveHere({ bind: address, syslogUdp: 0 });
    const [udp, sent] = [createSocket(address === '::1' ? 'udp6' : 'udp4'), 600];
    // They are more than the largest buffer that the server asks for can hold.
    const message = Buffer.from(`<13>${'x '.repeat(20_000)}`);
    udp.connect(portOf(own), address);
    await once(udp, 'connect');
    // The server shares this event loop, so it reads none until all have been sent.
    for (let i = 0; i < sent; i++) udp.send(message);
    onTestFinished(() => void udp.close());
    const total = async () => (await own.metric('events_total')) + (await own.metric('syslog_dropped_total'));
    await expect.poll(total, PATIENCE).toBe(sent);
    await expect.poll(() => own.stderr, PATIENCE).toMatch(/The system has dropped [1-9]\d* syslog datagrams/);
  },
);
