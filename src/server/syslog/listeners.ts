/**
 * Takes syslog over TCP and UDP. The protocol has no acknowledgement, so when the store cannot keep up, a TCP sender is
 * made to wait, and UDP messages are dropped and counted.
 */

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, isIPv6, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { zoneNamed } from '../../time/zone.js';
import { capConnections, peerName } from '../exchange.js';
import { eventCount } from '../intake/batch.js';
import { DRAIN_MILLISECONDS, REQUEST_MILLISECONDS } from '../limits.js';
import { faultOf } from '../refusal.js';
import type { Services } from '../services.js';
import { Framer, otherProtocolIn } from './framing.js';
import { SyslogBatch, type SyslogSettings } from './message.js';

const RETRY_MILLISECONDS = 500;
const KEEP_ALIVE_MILLISECONDS = 60_000;
/** When the server stops, a connection that has been quiet for this long has nothing more on its way. */
const QUIET_MILLISECONDS = 250;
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
  const readings = new Map<Socket, Promise<unknown>>();
  server.on('error', (error) => services.log(`Syslog over TCP: ${error.message}`));
  server.on('connection', (socket) => {
    readings.set(
      socket,
      readConnection(socket, settings, services).finally(() => readings.delete(socket)),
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

async function readConnection(socket: Socket, settings: SyslogSettings, services: Services): Promise<void> {
  const peer = peerName(socket.remoteAddress);
  const framer = new Framer();
  let isStoring = false;
  let isFirst = true;
  const storeAll = async (fill: (use: (message: Buffer) => void) => void): Promise<void> => {
    const messages = new SyslogBatch(settings);
    fill((message) => messages.add(message, peer));
    isStoring = true;
    while (!(await store(messages, services, !services.stopping.aborted))) await sleep(RETRY_MILLISECONDS);
    isStoring = false;
  };
  // A sender may be quiet for days, but not in the middle of a message.
  socket.setTimeout(REQUEST_MILLISECONDS).on('timeout', () => {
    if (isStoring) socket.setTimeout(socket.timeout ?? REQUEST_MILLISECONDS);
    else if (framer.hasPart || services.stopping.aborted) socket.destroy();
  });
  try {
    for await (const chunk of socket) {
      // Stored, a request that came to the wrong port would show its token to whoever may search.
      const other = isFirst && otherProtocolIn(chunk);
      isFirst = false;
      if (other)
        return services.log(`A sender at ${peer} spoke ${other} to the port for plain syslog, and was cut off.`);
      await storeAll((use) => framer.push(chunk, use));
    }
  } catch {
    // A connection that breaks has ended, like any other.
  }
  await storeAll((use) => framer.end(use));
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
  socket.on('message', (message, { address }) => {
    messages.add(message, peerName(address));
    timer ??= setTimeout(storeGathered, UDP_GATHER_MILLISECONDS);
  });
  return {
    port,
    close() {
      socket.close();
      return storeGathered();
    },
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
    log(`Syslog messages are being dropped: ${faultOf(error).message}`);
  }
  return true;
}
