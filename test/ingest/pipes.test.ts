import { expect, test } from 'vitest';
import { jsonLines, logidx } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';

test('all that comes down standard input is one source, however many runs bring it', () => {
  const folder = scratch();
  for (const from of [10, 0, 10]) logidx(folder, ['ingest', '-'], { input: asText(logLines('app', from, 5)) });
  expect(jsonLines(logidx(folder, ['sources', '--format', 'json']).stdout)).toMatchObject([
    { source: 'stdin', events: 15, earliest: '2026-03-14T00:00:00.000Z', latest: '2026-03-14T00:00:14.000Z' },
  ]);
  expect(logidx(folder, ['search', '* | stats count']).stdout).toBe('count\n15\n');
});

test('a large pipe makes no more buckets than a file of its size', () => {
  const folder = scratch();
  logidx(folder, ['ingest', '-'], { input: asText(logLines('x'.repeat(400), 0, 30_000)) });
  const buckets = jsonLines(logidx(folder, ['buckets', '--format', 'json']).stdout);
  expect(buckets.reduce((sum, { events }) => sum + events, 0)).toBe(30_000);
  expect(buckets.length).toBeLessThanOrEqual(32);
});

test('a pipe that starts with a long burst of binary is read if a log follows, and else skipped', () => {
  const folder = scratch();
  const noise = Buffer.from(Array.from({ length: 200_000 }, (_, i) => 1 + ((i * 7) % 6)));
  expect(logidx(folder, ['ingest', '-'], { input: noise }).stderr).toMatch(/Skipped.*\nNo events/);
  logidx(folder, ['ingest', '-'], { input: Buffer.concat([noise, Buffer.from(`\n${asText(logLines('app', 0, 5))}`)]) });
  expect(logidx(folder, ['search', 'app | stats count']).stdout).toBe('count\n5\n');
});
