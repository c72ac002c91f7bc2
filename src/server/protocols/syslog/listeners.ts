/**
 * Listens for syslog over TCP and UDP. The protocol has no acknowledgement, so when the store cannot keep up, a TCP
 * sender is made to wait, and UDP messages are dropped and counted.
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
import { SyslogConnection } from './connection.js';
import { KernelDropCounter } from './kernel-drops.js';
import { SyslogBatch, type SyslogSettings } from './message.js';
import { hasPriority, otherProtocolIn, PROXY, proxyHeaderBytes } from './sniff.js';

const RETRY_MILLISECONDS = 500;
const KEEP_ALIVE_MILLISECONDS = 60_000;
/** When the server stops, a connection that has been quiet for this long has nothing more on its way. */
const QUIET_MILLISECONDS = 250;
const REJECTION_LOG_MILLISECONDS = 1000;
const UDP_DRAIN_MILLISECONDS = 2000;
const UDP_BATCH_MILLISECONDS = 20;
const UDP_BUFFER_BYTES = 8 * 1024 * 1024;

export interface ListenerOptions {
  readonly address: string;
  readonly port: number;
  readonly index: string;
}

export interface Listener {
  readonly port: number;
  /** Stops listening, and stores the messages that have been received. */
  close(): Promise<void>;
}

export async function listenForTcp(options: ListenerOptions, services: Services): Promise<Listener> {
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MILLISECONDS });
  capConnections(server, 'syslog', services.log);
  await once(server.listen(options.port, options.address), 'listening');
  const { port } = server.address() as AddressInfo;
  const settings = settingsOf(options, `tcp:${port}`, services);
  const report = rejectionReporter(services);
  const connections = new Map<Socket, Promise<unknown>>();
  server.on('error', (error) => services.log(`Syslog over TCP: ${error.message}`));
  server.on('connection', (socket) => {
    const reading = readConnection(socket, settings, report, services).finally(() => connections.delete(socket));
    connections.set(socket, reading);
  });
  return {
    port,
    async close() {
      server.close();
      for (const socket of connections.keys()) socket.setTimeout(QUIET_MILLISECONDS).end();
      const timer = setTimeout(() => {
        for (const socket of connections.keys()) socket.destroy();
      }, DRAIN_MILLISECONDS);
      await Promise.all(connections.values());
      clearTimeout(timer);
    },
  };
}

async function readConnection(
  socket: Socket,
  settings: SyslogSettings,
  report: ReportRejection,
  services: Services,
): Promise<void> {
  const peer = peerName(socket.remoteAddress);
  const connection = new SyslogConnection((what) => report(peer, what));
  let isStoring = false;
  let storing = Promise.resolve();
  let decisionTimer: NodeJS.Timeout | undefined;
  /** Each call waits for the one before, which keeps the messages in order. */
  const storeAll = (fill: (emit: (message: Buffer) => void) => void): Promise<void> => {
    clearTimeout(decisionTimer);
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
    else if (connection.hasPartialMessage || services.stopping.aborted) socket.destroy();
  });
  try {
    for await (const chunk of socket) {
      await storeAll((emit) => connection.push(chunk, emit));
      const delay = connection.decisionDelayMilliseconds;
      if (delay) decisionTimer = setTimeout(() => storeAll((emit) => connection.decide(emit)), delay);
    }
  } catch {
    // A broken connection is treated like one that has ended normally.
  }
  await storeAll((emit) => connection.end(emit));
}

export async function listenForUdp(options: ListenerOptions, services: Services): Promise<Listener> {
  const socket = createSocket(isIPv6(options.address) ? 'udp6' : 'udp4');
  try {
    await once(socket.bind(options.port, options.address), 'listening');
  } catch (error) {
    socket.close();
    throw error;
  }
  try {
    socket.setRecvBufferSize(UDP_BUFFER_BYTES);
  } catch {
    // Linux silently lowers the size to its maximum. Other systems throw, and keep their default.
  }
  const { port } = socket.address();
  const settings = settingsOf(options, `udp:${port}`, services);
  const report = rejectionReporter(services);
  const drops = new KernelDropCounter(socket.address(), services);
  let received = 0;
  let messages = new SyslogBatch(settings);
  let timer: NodeJS.Timeout | undefined;
  const flush = async (): Promise<void> => {
    const full = messages;
    messages = new SyslogBatch(settings);
    clearTimeout(timer);
    timer = undefined;
    await store(full, services, false);
  };
  socket.on('error', (error) => services.log(`Syslog over UDP: ${error.message}`));
  socket.on('message', (datagram, { address }) => {
    received++;
    drops.checkSoon();
    const peer = peerName(address);
    const headerBytes = hasPriority(datagram) ? 0 : proxyHeaderBytes(datagram);
    if (headerBytes > 0) report(peer, PROXY);
    const message = headerBytes > 0 ? datagram.subarray(headerBytes) : datagram;
    const other = otherProtocolIn(message);
    if (other) return report(peer, other);
    messages.add(message, peer);
    timer ??= setTimeout(flush, UDP_BATCH_MILLISECONDS);
  });
  return {
    port,
    async close() {
      // Drain the socket's buffer first, or its datagrams would be lost without being counted.
      const deadline = performance.now() + UDP_DRAIN_MILLISECONDS;
      for (let before = -1; before !== received && performance.now() < deadline; ) {
        before = received;
        await sleep(UDP_BATCH_MILLISECONDS);
      }
      await drops.close();
      socket.close();
      await flush();
    },
  };
}

type ReportRejection = (peer: string, what: string) => void;

/** Counts input that is not syslog. Anyone can send it from any address, so each kind is logged once a second. */
function rejectionReporter({ metrics, log }: Services): ReportRejection {
  const loggedAt = new Map<string, number>();
  return (peer, what) => {
    metrics.syslogRefused.inc();
    if (Date.now() - (loggedAt.get(what) ?? 0) < REJECTION_LOG_MILLISECONDS) return;
    loggedAt.set(what, Date.now());
    log(`A sender at ${peer} spoke ${what} to the port for plain syslog. That was not stored.`);
  };
}

function settingsOf({ index }: ListenerOptions, source: string, { rules }: Services): SyslogSettings {
  return { index, source, zone: zoneNamed(rules.for(source).tz) };
}

/** Returns false if the caller should retry. Without `mayRetry`, a batch that fails is dropped and counted. */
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
