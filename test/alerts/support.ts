import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { PATIENCE } from '../support/cli.js';

export const SECRET = 'T0ps3cret';

/** Takes posts on loopback while its `status` is 200. An error's body quotes the path, as some servers' do. */
export async function startReceiver() {
  const receiver = { status: 200, posts: [], refused: 0, headers: {} };
  const server = createServer(async (request, reply) => {
    const body = JSON.parse(await text(request));
    receiver.headers = request.headers;
    if (receiver.status === 200) receiver.posts.push(body);
    else receiver.refused++;
    reply.writeHead(receiver.status, { location: request.url }).end(request.url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const of = (name, status = 'firing') =>
    receiver.posts.filter((post) => post.alert === name && post.status === status);
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}/hooks/${SECRET}`,
    of,
    /** The last word of each event that was posted. A post that a crash repeated counts once. */
    words: (name) =>
      [...new Map(of(name).map((post) => [post.id, post])).values()]
        .flatMap(({ rows }) => rows.map(({ _raw }) => _raw.split(' ').at(-1)))
        .sort(),
  });
}

export const alertsToml = (...alerts) =>
  alerts
    .map((alert) =>
      Object.entries({ every: '1s', ...alert }).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`),
    )
    .map((lines) => `[[alert]]\n${lines.join('')}`)
    .join('\n');

export const eventually = (read) => expect.poll(read, PATIENCE);
