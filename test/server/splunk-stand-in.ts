import { once } from 'node:events';
import { createServer as http } from 'node:http';
import { createServer as https } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { jsonLines } from '../support/cli.js';

/**
 * A collector on loopback that behaves as Splunk's is documented to. It keeps the events before a bad one, numbers the
 * requests of each channel from 0, and answers true for an id once. A test may change the settings as it goes.
 */
export async function startSplunk({ tls, ...settings } = {}) {
  const splunk = {
    maxBytes: Number.POSITIVE_INFINITY,
    useAck: false,
    /** Whether the events of a request that it has taken have been indexed. */
    isIndexed: () => true,
    isRefused: () => false,
    /** The envelopes of each request that it has taken. */
    batches: [],
    channels: new Map(),
    texts: () => splunk.batches.flat().map(({ event }) => event),
    ...settings,
  };
  const answer = async (request) => {
    if (request.url.endsWith('/health')) return [200, { text: 'HEC is healthy', code: 17 }];
    if (Number(request.headers['content-length']) > splunk.maxBytes) return [413, '<html>Too large</html>'];
    const body = await buffer(request);
    const name = request.headers['x-splunk-request-channel'];
    const channel = splunk.channels.get(name) ?? [];
    splunk.channels.set(name, channel);
    if (request.url.endsWith('/ack')) {
      const acks = JSON.parse(body).acks.map((id) => [id, Boolean(channel[id] && splunk.isIndexed(channel[id]))]);
      for (const [id, isTrue] of acks) if (isTrue) channel[id] = undefined;
      return [200, { acks: Object.fromEntries(acks) }];
    }
    const envelopes = jsonLines(String(gunzipSync(body)));
    const bad = envelopes.findIndex(splunk.isRefused);
    const taken = bad < 0 ? envelopes : envelopes.slice(0, bad);
    if (taken.length > 0) splunk.batches.push(taken);
    const ackId = splunk.useAck && taken.length > 0 ? channel.push(taken) - 1 : undefined;
    if (bad < 0) return [200, { text: 'Success', code: 0, ackId }];
    return [400, { text: 'Invalid data format', code: 6, 'invalid-event-number': bad, ackId }];
  };
  const server = (tls ? https : http)(tls ?? {}, async (request, reply) => {
    const [status, said] = await answer(request).catch(() => [500, {}]);
    reply.writeHead(status, status === 413 ? { connection: 'close' } : {}).end(JSON.stringify(said));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(splunk, { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}` });
}
