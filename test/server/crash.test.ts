import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { serveHere } from './in-process.js';
import { freePort, launch, run, startServer } from './support.js';

const KILLS = shortOrSoak(2, 20);
const SIZES = [1, 20, 4000];

test("kills under load lose no acknowledged event, and a forwarder's lines arrive once", {
  timeout: 600_000,
}, async () => {
  const [port, cwd, edge] = [await freePort(), scratch(), scratch({ 'app.log': '' })];
  const forward = (...more) =>
    launch(edge, ['forward', 'app.log', '--to', `http://127.0.0.1:${port}`, '--index', 'files', ...more]);
  const acknowledged = new Map();
  let forwarder = forward();
  let [batches, lines] = [0, 0];

  for (let kill = 0; kill < KILLS; kill++) {
    const server = await startServer({ cwd, port });
    let isAlive = true;
    const writing = (async () => {
      for (; isAlive; lines += 20, await sleep(10))
        appendFileSync(join(edge, 'app.log'), asText(logLines('app', lines, 20)));
    })();
    await expect.poll(() => server.metric('events_total'), PATIENCE).toBeGreaterThan(0);
    // Small batches go to the hot journal, and large ones straight into warm buckets.
    const sizesTaken = new Set();
    const posting = SIZES.map(async (size) => {
      while (isAlive) {
        const id = `b${batches++}`;
        const events = Array.from({ length: size }, (_, i) => ({ event: `${i} ${'pad '.repeat(100)}`, source: id }));
        if ((await server.post(events).catch(() => {}))?.status !== 200) continue;
        acknowledged.set(id, size);
        sizesTaken.add(size);
      }
    });
    await expect.poll(() => sizesTaken.size, PATIENCE).toBe(SIZES.length);
    await sleep((kill * 97) % 300);

    const isForwarderKilled = kill % 2 === 1;
    await Promise.all([server.end('SIGKILL'), isForwarderKilled && forwarder.end('SIGKILL')]);
    isAlive = false;
    await Promise.all([...posting, writing]);
    if (isForwarderKilled) forwarder = forward();
  }

  await forwarder.end('SIGKILL');
  const server = await serveHere({ cwd, port });
  expect(await forward('--once').exit).toBe(0);
  const { stdout } = await run(cwd, ['search', 'index=files', '--oldest-first']);
  expect(stdout === asText(logLines('app', 0, lines))).toBe(true);
  const counts = new Map(
    (await server.results('| tstats count where index=main by source')).map(({ source, count }) => [
      source,
      Number(count),
    ]),
  );
  expect(acknowledged.size).toBeGreaterThan(KILLS);
  expect([...acknowledged].filter(([id, size]) => counts.get(id) !== size)).toEqual([]);
  expect([...new Set(counts.values())].filter((count) => !SIZES.includes(count))).toEqual([]);
});
