import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { clientOf } from '../server/support.js';

/** A load balancer on loopback that gives each request to the next of the nodes that are running. */
export async function startBalancer(nodes) {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const running = nodes.filter(({ child }) => !child.killed);
    const { port } = running[turn++ % running.length];
    const { method, url: path, headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (reply) =>
      pipeline(reply, outgoing.writeHead(reply.statusCode, reply.headers), () => {}),
    );
    onward.on('error', () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end()));
    incoming.pipe(onward);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return clientOf(nodes[0].cwd, `http://127.0.0.1:${server.address().port}`);
}
