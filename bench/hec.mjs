// Starts a server, and posts the corpus to it as a shipper would.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text as textOf } from 'node:stream/consumers';
import { ENVIRONMENT, logidx } from './processes.mjs';
import { MEBIBYTE } from './report.mjs';

export const BATCH_BYTES = MEBIBYTE;
export const SENDERS = 16;
const FIRST_SECOND = 1_772_323_200;
const TOKEN = randomUUID();

/**
 * Writes the request bodies beforehand, since the senders share the server's cores. Each event has a line and a time.
 */
export function writeBatches({ files }, path) {
  const batches = [];
  let [events, position, closedEvents] = [0, 0, 0];
  for (const file of files) {
    let body = '';
    const close = () => {
      appendFileSync(path, body, 'latin1');
      batches.push({ source: file.path, position, length: body.length, events: events - closedEvents });
      closedEvents = events;
      position += body.length;
      body = '';
    };
    for (const line of readFileSync(file.path, 'latin1').split('\n').filter(Boolean)) {
      body += `{"time":${(FIRST_SECOND + events++ / 8).toFixed(3)},"event":${JSON.stringify(line)}}`;
      if (body.length >= BATCH_BYTES) close();
    }
    if (body !== '') close();
  }
  return { path, batches, events };
}

/** `onPosted` is called with the number of batches that have been acknowledged. */
export async function postBatches(server, { path, batches }, onPosted = () => {}) {
  const file = await open(path);
  const waiting = batches.values();
  let posted = 0;
  const send = async () => {
    const buffer = Buffer.allocUnsafe(Math.max(...batches.map(({ length }) => length)));
    for (const { source, position, length } of waiting) {
      await file.read(buffer, 0, length, position);
      await server.post(`?${new URLSearchParams({ source })}`, buffer.subarray(0, length));
      onPosted(++posted);
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, send)).finally(() => file.close());
}

/** Serves an empty store on a free loopback port, and removes it afterwards. */
export async function withServer(store, use, flags = []) {
  rmSync(store, { recursive: true, force: true });
  const [node, ...args] = logidx(store, 'serve', '--port', '0', ...flags);
  const child = spawn(node, args, {
    env: { ...ENVIRONMENT, LOGIDX_TOKEN: TOKEN },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const agent = new Agent({ keepAlive: true });
  try {
    const url = await urlOf(child);
    const call = async (path, body) => {
      const sent = request(url + path, {
        method: body ? 'POST' : 'GET',
        agent,
        headers: { authorization: `Splunk ${TOKEN}` },
      });
      const [reply] = await once(sent.end(body), 'response');
      const text = await textOf(reply);
      if (reply.statusCode !== 200) throw new Error(`${path} gave ${reply.statusCode}: ${text}`);
      return text;
    };
    return await use({
      post: (query, body) => call(`/services/collector/event${query}`, body),
      search: async (search) =>
        JSON.parse(
          await call(
            '/services/search/v2/jobs',
            String(new URLSearchParams({ search, exec_mode: 'oneshot', output_mode: 'json', count: '0' })),
          ),
        ).results,
      metric: async (name) => Number(new RegExp(`^${name} (\\S+)`, 'm').exec(await call('/metrics'))[1]),
    });
  } finally {
    agent.destroy();
    child.kill();
    await exited;
    rmSync(store, { recursive: true, force: true });
  }
}

async function urlOf({ stderr }) {
  for await (const line of createInterface(stderr)) {
    const url = /^Serving .* at (\S+)$/.exec(line)?.[1];
    if (url) return url;
    console.error(line);
  }
  throw new Error('The server did not start.');
}
