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

/** A way to send events. `body` takes those of one file, each with its `line` and its `number` in the corpus. */
export const HEC = {
  path: (source) => `/services/collector/event?${new URLSearchParams({ source })}`,
  body: (events) => events.map(({ line, number }) => envelopeOf(number, JSON.stringify(line))).join(''),
};

export const secondsOf = (number) => (FIRST_SECOND + number / 8).toFixed(3);
export const envelopeOf = (number, json) => `{"time":${secondsOf(number)},"event":${json}}`;

/**
 * Writes the request bodies beforehand, since the senders share the server's cores. Each event has a line and a time.
 * A batch has the same lines in every way of sending: those that fill one for HEC.
 */
export function writeBatches({ files }, path, way = HEC) {
  const batches = [];
  let [events, position] = [0, 0];
  for (const file of files) {
    let [waiting, bytes] = [[], 0];
    const close = () => {
      const body = Buffer.from(way.body(waiting, file.path));
      appendFileSync(path, body);
      batches.push({ source: file.path, position, length: body.length, events: waiting.length });
      position += body.length;
      [waiting, bytes] = [[], 0];
    };
    for (const line of readFileSync(file.path, 'utf8').split('\n').filter(Boolean)) {
      bytes += Buffer.byteLength(envelopeOf(events, JSON.stringify(line)));
      waiting.push({ line, number: events++ });
      if (bytes >= BATCH_BYTES) close();
    }
    if (waiting.length > 0) close();
  }
  return { path, batches, events, way, bytes: position };
}

/** `onPosted` is called with the number of batches that have been acknowledged. */
export async function postBatches(server, { path, batches, way = HEC }, onPosted = () => {}) {
  const file = await open(path);
  const waiting = batches.values();
  let posted = 0;
  const send = async () => {
    const buffer = Buffer.allocUnsafe(Math.max(...batches.map(({ length }) => length)));
    for (const { source, position, length } of waiting) {
      await file.read(buffer, 0, length, position);
      await server.call(way.path(source), buffer.subarray(0, length), way.type);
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
    const call = async (path, body, type = 'application/json') => {
      const sent = request(url + path, {
        method: body ? 'POST' : 'GET',
        agent,
        headers: { authorization: `Splunk ${TOKEN}`, 'content-type': type },
      });
      const [reply] = await once(sent.end(body), 'response');
      const text = await textOf(reply);
      if (reply.statusCode >= 300) throw new Error(`${path} gave ${reply.statusCode}: ${text}`);
      return text;
    };
    return await use({
      pid: child.pid,
      call,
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
    if (!line.startsWith('The search page')) console.error(line);
  }
  throw new Error('The server did not start.');
}
