/** What the HTTP and syslog listeners both do with a connection: limit how many are open, and name the peer. */

import type { Server } from 'node:net';
import { formatCount } from '../base/text.js';
import { thisMachine } from '../fields/computed-fields.js';
import { MAX_CONNECTIONS_PER_PORT } from './limits.js';

export function capConnections(server: Server, protocol: string, log: (message: string) => void): void {
  server.maxConnections = MAX_CONNECTIONS_PER_PORT;
  server.on('drop', () =>
    log(`New ${protocol} connections are being closed, because ${formatCount(MAX_CONNECTIONS_PER_PORT)} are open.`),
  );
}

export function isLoopback(address: string): boolean {
  return /^(?:(?:::ffff:)?127\.[\d.]+|::1|localhost)$/.test(address);
}

/** The host name for events that name none: the sender's address, or this machine's name for a local sender. */
export function peerName(address = ''): string {
  return address === '' || isLoopback(address) ? thisMachine() : address.replace(/^::ffff:/, '');
}
