/** Starts a server on a store, and stops it without losing what it has been sent. */

import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { FastifyInstance } from 'fastify';
import { AlertRunner } from '../alerts/runner.js';
import { LogidxError, reasonOf, refuseOption, systemCode } from '../base/errors.js';
import { LruMap } from '../base/lru-map.js';
import { storeError } from '../base/store-error.js';
import { readConfig } from '../config/config.js';
import { SettingsByPath } from '../ingest/settings.js';
import { HOLDER_EXTENSION, nameHolder } from '../store/locks/holder.js';
import { DEFAULT_INDEX, type StoreFolder } from '../store/store-folder.js';
import { Authenticator } from './auth/authenticator.js';
import { SessionKeys } from './auth/session-keys.js';
import { addToken, MAIN_TOKEN_NAME } from './auth/token-file.js';
import { type BackendContext, type ServerBackend, standAlone } from './backend.js';
import { BodyReader } from './body.js';
import { httpServer, type Tls } from './http.js';
import { Intake } from './intake/intake.js';
import { ParserPool } from './intake/parser-pool.js';
import {
  DEFAULT_SEARCH_SECONDS,
  DRAIN_MILLISECONDS,
  MAX_BYTES_OF_ALL_QUERIES,
  MAX_BYTES_OF_ALL_REPLIES,
} from './limits.js';
import { Metrics } from './metrics.js';
import { type Listener, listenForTcp, listenForUdp } from './protocols/syslog/listeners.js';
import { DeletionWatch } from './searching/deletion-watch.js';
import { MemoryQuota } from './searching/memory-quota.js';
import { SearchPool } from './searching/search-pool.js';
import type { Services } from './services.js';

const REPEAT_MILLISECONDS = 60_000;
const MAX_REMEMBERED_MESSAGES = 100;
const IDLE_CHECK_MILLISECONDS = 50;
/** At shutdown, searches get half of the drain time. The rest is for telling their clients. */
const SEARCH_DRAIN_MILLISECONDS = DRAIN_MILLISECONDS / 2;

export interface ServeOptions {
  readonly bind: string;
  readonly port: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly syslogTcp?: number;
  readonly syslogUdp?: number;
  readonly syslogIndex?: string;
  /** Seconds. */
  readonly searchTimeout?: number;
  /** A token that may do anything, and is not stored. */
  readonly token?: string;
  log(message: string): void;
  /** Tells of an alert that has fired. */
  say?(message: string): void;
}

export interface RunningServer {
  readonly url: string;
  readonly syslogUrls: readonly string[];
  /** The main token, if this start has made it. It cannot be shown again. */
  readonly newToken?: string;
  stop(): Promise<void>;
}

export async function serve(
  store: StoreFolder,
  options: ServeOptions,
  openBackend: (context: BackendContext) => Promise<ServerBackend> = standAlone,
): Promise<RunningServer> {
  const { bind, syslogIndex: index = DEFAULT_INDEX } = options;
  const tls = readTls(options);
  store.index(index);
  const unlock = await lockStore(store);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const context = { store, metrics: new Metrics(), stopping: stopping.signal, log: withoutRepeats(options.log) };
  const syslog = new Map<string, Listener>();
  let backend: ServerBackend | undefined;
  let serving: { readonly app: FastifyInstance; readonly services: Services } | undefined;
  let alerting: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    stopping.abort();
    await alerting;
    if (serving) {
      const { app, services } = serving;
      await Promise.all([drain(app, services), ...[...syslog.values()].map((listener) => listener.close())]);
      await Promise.all([services.searches.close(), services.parsers.close()]);
      services.deletions.close();
    }
    await (serving?.services.intake ?? backend?.sink)?.close();
    await backend?.close();
    unlock();
  };

  try {
    // This comes first, because joining a cluster fetches its settings and tokens.
    backend = await openBackend(context);
    const services = servicesFor(context, backend, options);
    const app = httpServer(services, tls);
    serving = { app, services };
    const searcher = services.searches.within({ mayWrite: true });
    const { say = () => {} } = options;
    const alerts = new AlertRunner(store, { searcher, keeper: backend.alertKeeper, say, warn: context.log });
    await alerts.prepare();
    await listening(bind, options.port, app.listen({ host: bind, port: options.port }));
    const { address, port } = app.server.address() as AddressInfo;
    for (const [scheme, port, listen] of [
      ['tcp', options.syslogTcp, listenForTcp],
      ['udp', options.syslogUdp, listenForUdp],
    ] as const)
      if (port !== undefined)
        syslog.set(scheme, await listening(bind, port, listen({ address, port, index }, services)));
    const host = address.includes(':') ? `[${address}]` : address;
    const url = `${tls ? 'https' : 'http'}://${host}:${port}`;
    await services.authenticator.retirePrintedToken();
    const newToken = services.authenticator.hasMainToken
      ? undefined
      : await addToken(store, { name: MAIN_TOKEN_NAME, can: 'all' });
    await backend.start(url);
    alerting = alerts.run(stopping.signal);
    return {
      url,
      syslogUrls: [...syslog].map(([scheme, listener]) => `${scheme}://${host}:${listener.port}`),
      // Another node that started at the same moment may have made the main token first.
      newToken: newToken && services.authenticator.withToken(newToken) ? newToken : undefined,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function servicesFor(context: BackendContext, backend: ServerBackend, options: ServeOptions): Services {
  const { sink, searchHooks, sessionSecret, ackIds, peers } = backend;
  const { store, metrics, log } = context;
  const { searchTimeout = DEFAULT_SEARCH_SECONDS } = options;
  const rules = new SettingsByPath({}, readConfig(store).sources);
  const intake = new Intake(store, sink, metrics);
  const services: Services = {
    ...context,
    authenticator: new Authenticator(store, options.token, new SessionKeys(sessionSecret), log),
    ackIds,
    peers,
    intake,
    searches: new SearchPool(store.path, searchHooks, searchTimeout * 1000, metrics, intake),
    deletions: new DeletionWatch(store),
    queries: new MemoryQuota(MAX_BYTES_OF_ALL_QUERIES, 'queries'),
    replies: new MemoryQuota(MAX_BYTES_OF_ALL_REPLIES, 'results'),
    bodies: new BodyReader(),
    parsers: new ParserPool(),
    rules,
  };
  addGauges(services);
  return services;
}

async function drain(app: FastifyInstance, { searches }: Services): Promise<void> {
  const timers = [
    setInterval(() => app.server.closeIdleConnections(), IDLE_CHECK_MILLISECONDS),
    setTimeout(() => void searches.close(), SEARCH_DRAIN_MILLISECONDS),
    setTimeout(() => app.server.closeAllConnections(), DRAIN_MILLISECONDS),
  ];
  await app.close();
  timers.forEach(clearTimeout);
}

function addGauges({ metrics, intake, searches }: Services): void {
  metrics.gauge('healthy', '1 if events are being taken, and 0 if they are refused.', () =>
    Number(!intake.unhealthyReason),
  );
  metrics.gauge('queued_bytes', 'Memory taken by events that wait for the disk.', () => intake.queuedBytes);
  metrics.gauge('searches_running', 'Searches that have a process.', () => searches.running);
  metrics.gauge('searches_waiting', 'Searches that wait for their turn.', () => searches.waiting);
}

/** Makes the store if there is none. */
async function lockStore(store: StoreFolder): Promise<() => void> {
  try {
    await store.createIfMissing();
    const unlock = store.tryLock('serve');
    if (unlock) return await nameHolder(store.files, join(store.path, `serve${HOLDER_EXTENSION}`), unlock);
  } catch (error) {
    throw storeError(error, 'write', store.path);
  }
  throw new LogidxError('STORE_BUSY', {
    message: `Another logidx is serving the store at ${store.path}.`,
    remedy: 'Stop that one, or serve another store with --data DIR.',
  });
}

function readTls({ tlsCert, tlsKey }: ServeOptions): Tls | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  const remedy = 'Give --tls-cert a certificate and --tls-key its key, both as PEM files.';
  if (tlsCert === undefined || tlsKey === undefined) refuseOption('TLS needs both a certificate and a key.', remedy);
  try {
    const tls = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(tls);
    return tls;
  } catch (cause) {
    const reason = (cause as { reason?: string }).reason ?? reasonOf(cause);
    throw new LogidxError('BAD_OPTION', {
      message: `${tlsCert} and ${tlsKey} cannot be used for TLS: ${reason}.`,
      remedy,
      cause,
    });
  }
}

async function listening<T>(address: string, port: number, start: Promise<T>): Promise<T> {
  try {
    return await start;
  } catch (cause) {
    if (!systemCode(cause)) throw cause;
    const [reason, remedy] = {
      EADDRINUSE: ['it is in use', 'Stop the program that has it, or give another port.'],
      EACCES: ['that takes privileges', 'Give a port from 1024 up.'],
    }[systemCode(cause) as string] ?? [
      'this machine has no such address',
      'Give --bind one that it has, or 0.0.0.0 for all.',
    ];
    throw new LogidxError('BAD_OPTION', {
      message: `Cannot listen on port ${port} of ${address}: ${reason}.`,
      remedy,
      cause,
    });
  }
}

/** Logs each message at most once a minute. A lasting error would otherwise be logged with every request. */
function withoutRepeats(log: ServeOptions['log']): ServeOptions['log'] {
  const loggedAt = new LruMap<number>(MAX_REMEMBERED_MESSAGES);
  return (message) => {
    if (Date.now() - (loggedAt.get(message) ?? 0) < REPEAT_MILLISECONDS) return;
    loggedAt.set(message, Date.now());
    log(message);
  };
}
