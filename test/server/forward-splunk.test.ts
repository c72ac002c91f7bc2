import { createHash } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Channel } from '../../src/client/forward/channel.js';
import { jsonLines, PATIENCE } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { startSplunk } from './splunk-stand-in.js';
import { launch, run } from './support.js';

const words = ({ url }, ...more) => ['forward', 'logs', '--to', url, '--state', 'state', ...more];
const OUTBOX = 'state/indexes/main';
const parcelsIn = (cwd) => readdirSync(join(cwd, OUTBOX)).filter((name) => /^parcel(-\d+)?$/.test(name));
const noise = (bytes) => createHash('shake256', { outputLength: bytes }).update('seed').digest('base64');

test('a 413 or a refused event costs only that event, which is named and kept', async () => {
  const lines = logLines('app', 0, 400);
  for (const i of [0, 150, 151, 399]) lines[i] += ' poison';
  lines[200] += ` huge ${noise(300_000)}`;
  const cwd = scratch({ 'logs/app.log': asText(lines) });
  const splunk = await startSplunk({ maxBytes: 2000, useAck: true, isRefused: ({ event }) => /poison/.test(event) });
  const isOdd = (line) => /poison|huge/.test(line);

  const { status, stderr } = await run(cwd, words(splunk, '--once'));
  expect(splunk.texts()).toEqual(lines.filter((line) => !isOdd(line)));
  expect(status).toBe(2);
  expect(stderr).toMatch(/refuses the event at line 151 of \S+app.log, ".*n=150 poison" \(HTTP 400: Invalid data/);
  expect(stderr).toMatch(/line 201 of .*HTTP 413/);
  expect(stderr).toMatch(/which refused 5\./);
  const kept = jsonLines(readFileSync(join(cwd, OUTBOX, 'refused.ndjson'), 'utf8'));
  expect(kept.map(({ event }) => event)).toEqual(lines.filter(isOdd));

  expect(await run(cwd, words(splunk, '--once'))).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Sent 0 events/),
  });
  expect(splunk.texts()).toHaveLength(395);
});

test("a table's rows carry their column names", async () => {
  const rows = ['2026-03-14T09:00:00Z,voilà,"a,""b""",db1', '2026-03-14T09:00:01Z,bob,,db2'];
  const cwd = scratch({ 'logs/users.csv': asText(['time,Prénom,event,host', ...rows]) });
  const splunk = await startSplunk();
  await run(cwd, words(splunk, '--once'));
  expect(splunk.batches.flat().map(({ event, fields }) => [event, fields])).toEqual([
    [rows[0], { time: '2026-03-14T09:00:00Z', Prénom: 'voilà', event: 'a,"b"', extracted_host: 'db1' }],
    [rows[1], { time: '2026-03-14T09:00:01Z', Prénom: 'bob', extracted_host: 'db2' }],
  ]);
});

test('several batches await acknowledgement, and the checkpoint passes none that lacks it', async () => {
  const lines = logLines('app', 0, 3);
  const cwd = scratch({ 'logs/app.log': '' });
  const splunk = await startSplunk({ useAck: true, isIndexed: () => false });
  const forwarder = launch(cwd, words(splunk));
  for (const line of lines) {
    appendFileSync(join(cwd, 'logs/app.log'), `${line}\n`);
    await expect.poll(splunk.texts, PATIENCE).toContain(line);
  }
  expect(splunk.texts()).toEqual(lines);

  const waiting = parcelsIn(cwd).length;
  splunk.isIndexed = ([{ event }]) => event !== lines[1];
  await expect.poll(() => parcelsIn(cwd).length, PATIENCE).toBeLessThan(waiting);
  await forwarder.end('SIGKILL');
  Object.assign(splunk, { batches: [], isIndexed: () => true });
  expect((await run(cwd, words(splunk, '--once'))).status).toBe(0);
  expect(splunk.texts()).toEqual(lines.slice(1));
  expect(parcelsIn(cwd)).toEqual([]);
});

onPosix('when Splunk restarts and counts from 0 again, what it had not acknowledged is sent again', async () => {
  const lines = logLines('app', 0, 2);
  const cwd = scratch({ 'logs/app.log': `${lines[0]}\n` });
  const splunk = await startSplunk({ useAck: true, isIndexed: () => false });
  const forwarder = launch(cwd, words(splunk));
  await expect.poll(splunk.texts, PATIENCE).toEqual([lines[0]]);
  Object.assign(splunk, { batches: [], channels: new Map(), isIndexed: () => true });
  appendFileSync(join(cwd, 'logs/app.log'), `${lines[1]}\n`);
  await expect.poll(() => splunk.texts().sort(), PATIENCE).toEqual(lines);
  expect(await forwarder.end('SIGTERM')).toBe(0);
  expect(forwarder.stderr).toMatch(/seems to have restarted/);
});

test('an id that an unanswered request may have been given is not asked about', () => {
  const channel = new Channel();
  for (const id of [0, 1]) channel.add({ number: id }, id);
  channel.noteUnanswered();
  expect([...channel.waiting.keys()]).toEqual([{ number: 1 }]);
});

test('a batch file that version 0.1.0 left is sent, and split if it must be', async () => {
  const cwd = scratch({ 'logs/app.log': '' });
  const splunk = await startSplunk({ maxBytes: 250 });
  await run(cwd, words(splunk, '--once'));
  const events = logLines('app', 0, 100);
  const envelopes = events.map((event) => `${JSON.stringify({ time: 1, event, logidx_source: { id: 'a' } })}\n`);
  const requests = [envelopes.slice(0, 50).join(''), envelopes.slice(50).join('')];
  const parcel = { sender: '0123456789abcdef', number: 7, requests, checkpoints: '[]' };
  writeFileSync(join(cwd, OUTBOX, 'parcel'), JSON.stringify(parcel));

  expect((await run(cwd, words(splunk, '--once'))).status).toBe(0);
  expect(splunk.texts()).toEqual(events);
  expect(splunk.batches.length).toBeGreaterThan(2);
  expect(parcelsIn(cwd)).toEqual([]);
});
