// Makes page.png from the real page, on the sample logs. It needs Chromium. Build first, then: node docs/page-picture.mjs

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ENVIRONMENT, logidx, run } from '../bench/processes.mjs';
import { startChromium } from '../test/support/chromium.mjs';

const SEARCH = {
  q: '_level>=warn OR order=482113',
  earliest: '2026-03-08T15:00',
  latest: '2026-03-11T15:00',
  tz: 'UTC',
};

async function urlOf(server) {
  for await (const line of createInterface(server.stderr)) {
    const [, url] = /^The search page is at (\S+)$/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error('The server did not start.');
}

/** The events stay folded, since their fields name this machine and its folders. */
async function takePicture(url, token) {
  const browser = await startChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
    await page.goto(`${url}#${new URLSearchParams(SEARCH)}`);
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await page.locator('canvas').waitFor();
    // The second search finds the server's processes started, as any but the first does.
    await page.getByRole('button', { name: 'Search' }).click();
    await page.mouse.move(0, 0);
    for (const part of ['canvas', 'form:not(.busy)']) await page.locator(part).waitFor();
    await page.screenshot({ path: join(import.meta.dirname, 'page.png') });
  } finally {
    await browser.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), 'logidx-picture-'));
const [store, token] = [join(folder, 'store'), randomUUID()];
await run(logidx(store, 'ingest', join(import.meta.dirname, '../sample-logs')));
const [node, ...args] = logidx(store, 'serve', '--port', '0');
const server = spawn(node, args, { env: { ...ENVIRONMENT, LOGIDX_TOKEN: token } });
const ended = once(server, 'exit');
try {
  await takePicture(await urlOf(server), token);
} finally {
  server.kill();
  await ended;
  rmSync(folder, { recursive: true });
}
