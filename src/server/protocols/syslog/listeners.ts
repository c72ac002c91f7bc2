/**
 * Takes syslog over TCP and UDP. The protocol has no acknowledgement, so when the store cannot keep up, a TCP sender is
 * made to wait, and UDP messages are dropped and counted.
 */

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, isIPv6, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { zoneNamed } from '../../../time/zone.js';
import { capConnections, peerName } from '../../connections.js';
import { errorBodyOf } from '../../http-error.js';
import { eventCount } from '../../intake/batch.js';
import { DRAIN_MILLISECONDS, REQUEST_MILLISECONDS } from '../../limits.js';
import type { Services } from '../../services.js';
import { Connection } from './connection.js';
import { DropWatch } from './kernel-drops.js';
import { SyslogBatch, type SyslogSettings } from './message.js';
import { hasPriority, otherProtocolIn, PROXY, proxyHeaderBytes } from './protocols.js';

const RETRY_MILLISECONDS = 500;
const KEEP_ALIVE_MILLISECONDS = 60_000;
/** When the server stops, a connection that has been quiet for this long has nothing more on its way. */
const QUIET_MILLISECONDS = 250;
const REFUSAL_LOG_MILLISECONDS = 1000;
const UDP_DRAIN_MILLISECONDS = 2000;
const UDP_GATHER_MILLISECONDS = 20;
const UDP_BUFFER_BYTES = 8 * 1024 * 1024;

export interface SyslogOrder {
  readonly address: string;
  readonly port: number;
  readonly index: string;
}

export interface Listener {
  readonly port: number;
  /** Stores what has been read. */
  close(): Promise<void>;
}

export async function listenForTcp(order: SyslogOrder, services: Services): Promise<Listener> {
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MILLISECONDS });
  capConnections(server, 'syslog', services.log);
  await once(server.listen(order.port, order.address), 'listening');
  const { port } = server.address() as AddressInfo;
  const settings = settingsOf(order, `tcp:${port}`, services);
  const refuse = refusals(services);
  const readings = new Map<Socket, Promise<unknown>>();
  server.on('error', (error) => services.log(`Syslog over TCP: ${error.message}`));
  server.on('connection', (socket) => {
    readings.set(
      socket,
      readConnection(socket, settings, refuse, services).finally(() => readings.delete(socket)),
    );
  });
  return {
    port,
    async close() {
      server.close();
      for (const socket of readings.keys()) socket.setTimeout(QUIET_MILLISECONDS).end();
      const timer = setTimeout(() => {
        for (const socket of readings.keys()) socket.destroy();
      }, DRAIN_MILLISECONDS);
      await Promise.all(readings.values());
      clearTimeout(timer);
    },
  };
}

async function readConnection(
  socket: Socket,
  settings: SyslogSettings,
  refuse: Refuse,
  services: Services,
): Promise<void> {
  const peer = peerName(socket.remoteAddress);
  const connection = new Connection((what) => refuse(peer, what));
  let isStoring = false;
  let storing = Promise.resolve();
  let settling: NodeJS.Timeout | undefined;
  /** Each call waits for the one before, which keeps the messages in order. */
  const storeAll = (fill: (use: (message: Buffer) => void) => void): Promise<void> => {
    clearTimeout(settling);
    storing = storing.then(async () => {
      const messages = new SyslogBatch(settings);
      fill((message) => messages.add(message, peer));
      if (connection.isRefused) socket.destroy();
      isStoring = true;
      while (!(await store(messages, services, !services.stopping.aborted))) await sleep(RETRY_MILLISECONDS);
      isStoring = false;
    });
    return storing;
  };
  // A sender may be quiet for days, but not in the middle of a message.
  socket.setTimeout(REQUEST_MILLISECONDS).on('timeout', () => {
    if (isStoring) socket.setTimeout(socket.timeout ?? REQUEST_MILLISECONDS);
    else if (connection.hasPart || services.stopping.aborted) socket.destroy();
  });
  try {
    for await (const chunk of socket) {
      await storeAll((use) => connection.push(chunk, use));
      const patience = connection.patienceMilliseconds;
      if (patience) settling = setTimeout(() => storeAll((use) => connection.settle(use)), patience);
    }
  } catch {
    // A connection that breaks has ended, like any other.
  }
  await storeAll((use) => connection.end(use));
}

export async function listenForUdp(order: SyslogOrder, services: Services): Promise<Listener> {
  const socket = createSocket(isIPv6(order.address) ? 'udp6' : 'udp4');
  try {
    await once(socket.bind(order.port, order.address), 'listening');
  } catch (error) {
    socket.close();
    throw error;
  }
  try {
    socket.setRecvBufferSize(UDP_BUFFER_BYTES);
  } catch {
    // Linux lowers it to what is allowed. Others refuse, and keep their default.
  }
  const { port } = socket.address();
  const settings = settingsOf(order, `udp:${port}`, services);
  const refuse = refusals(services);
  const drops = new DropWatch(socket.address(), services);
  let received = 0;
  let messages = new SyslogBatch(settings);
  let timer: NodeJS.Timeout | undefined;
  const storeGathered = async (): Promise<void> => {
    const gathered = messages;
    messages = new SyslogBatch(settings);
    clearTimeout(timer);
    timer = undefined;
    await store(gathered, services, false);
  };
  socket.on('error', (error) => services.log(`Syslog over UDP: ${error.message}`));
  socket.on('message', (datagram, { address }) => {
    received++;
    drops.checkSoon();
    const peer = peerName(address);
    const headerBytes = hasPriority(datagram) ? 0 : proxyHeaderBytes(datagram);
    if (headerBytes > 0) refuse(peer, PROXY);
    const message = headerBytes > 0 ? datagram.subarray(headerBytes) : datagram;
    const other = otherProtocolIn(message);
    if (other) return refuse(peer, other);
    messages.add(message, peer);
    timer ??= setTimeout(storeGathered, UDP_GATHER_MILLISECONDS);
  });
  return {
    port,
    async close() {
      // What is in the socket's buffer would go with it, uncounted.
      const deadline = performance.now() + UDP_DRAIN_MILLISECONDS;
      for (let before = -1; before !== received && performance.now() < deadline; ) {
        before = received;
        await sleep(UDP_GATHER_MILLISECONDS);
      }
      await drops.close();
      socket.close();
      await storeGathered();
    },
  };
}

type Refuse = (peer: string, what: string) => void;

/** Counts each refusal. Anyone can send from any address, so the log has each kind at most once a second. */
function refusals({ metrics, log }: Services): Refuse {
  const loggedAt = new Map<string, number>();
  return (peer, what) => {
    metrics.syslogRefused.inc();
    if (Date.now() - (loggedAt.get(what) ?? 0) < REFUSAL_LOG_MILLISECONDS) return;
    loggedAt.set(what, Date.now());
    log(`A sender at ${peer} spoke ${what} to the port for plain syslog. That was not stored.`);
  };
}

function settingsOf({ index }: SyslogOrder, source: string, { rules }: Services): SyslogSettings {
  return { index, source, zone: zoneNamed(rules.for(source).tz) };
}

/** False if it is to be tried again. */
async function store(messages: SyslogBatch, { intake, metrics, log }: Services, mayRetry: boolean): Promise<boolean> {
  const batch = messages.finish();
  if (!batch) return true;
  try {
    await intake.accept(batch);
  } catch (error) {
    if (mayRetry) return false;
    metrics.syslogDropped.inc(eventCount(batch));
    log(`Syslog messages are being dropped: ${errorBodyOf(error).message}`);
  }
  return true;
}
