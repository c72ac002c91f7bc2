import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { OTLPLogExporter as JsonExporter } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPLogExporter as ProtobufExporter } from '@opentelemetry/exporter-logs-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { expect, test } from 'vitest';
import winston from 'winston';
import LokiTransport from 'winston-loki';
import { PATIENCE } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serveHere } from './in-process.js';
import { ENCODINGS, exportOf, NANOS, pushOf, recordOf, resourceOf, sendLoki, sendOtlp, TRACE_ID } from './push.js';
import { serverForFile, startServer, TOKEN } from './support.js';

const shared = serverForFile();
const COUNT = 1000;
const EXPORTERS = { protobuf: ProtobufExporter, json: JsonExporter };

/** Logs through OpenTelemetry's SDK, and gives the result of each export. */
async function logWithOtel(encoding, { url, token = TOKEN }, compression = 'none') {
  const exporter = new EXPORTERS[encoding]({
    url: `${url}/v1/logs`,
    headers: { authorization: `Bearer ${token}` },
    compression,
  });
  const results = [];
  const send = exporter.export.bind(exporter);
  exporter.export = (records, done) =>
    send(records, (result) => {
      results.push(result);
      done(result);
    });
  const provider = new LoggerProvider({
    resource: resourceFromAttributes({ 'service.name': `otel-${encoding}`, 'host.name': 'web1' }),
    processors: [new BatchLogRecordProcessor({ exporter })],
  });
  const logger = provider.getLogger('checkout');
  const context = trace.setSpanContext(ROOT_CONTEXT, { traceId: TRACE_ID, spanId: 'eee19b7ec3c1b174', traceFlags: 1 });
  for (let n = 1; n < COUNT; n++) logger.emit({ severityNumber: 9, body: `paid user=u${n % 3}`, attributes: { n } });
  logger.emit({ severityNumber: 17, body: { reason: 'refusé' }, timestamp: [1773478800, 123456789], context });
  await provider.shutdown().catch(() => {});
  return results;
}

/** Logs through winston, and gives the errors of its transport. */
async function logWithWinston(encoding, { url, token = TOKEN }) {
  const errors = [];
  const transport = new LokiTransport({
    host: url,
    basicAuth: `any:${token}`,
    json: encoding === 'json',
    labels: { app: `winston-${encoding}` },
    format: winston.format.json(),
    interval: 0.05,
    gracefulShutdown: false,
    clearOnError: true,
    onConnectionError: (error) => errors.push(error),
  });
  // It falls back to JSON in silence if it cannot load snappy.
  expect(transport.batcher.contentType).toContain(encoding);
  const logger = winston.createLogger({ transports: [transport] });
  for (let n = 1; n < COUNT; n++) logger.info(`paid user=u${n % 3}`, { n });
  logger.error('refusé', { trace_id: TRACE_ID });
  await Promise.all([once(transport, 'finish'), logger.end()]);
  await transport.flush();
  await transport.close();
  return errors;
}

const TOTALS = '| stats count sum(n) as sum dc(user) as users by _level';
const EXPECTED_TOTALS = [
  { _level: 'error', count: '1', users: '0' },
  { _level: 'info', count: '999', sum: '499500', users: '3' },
];

test.each([
  ['protobuf', 'none'],
  ['protobuf', 'gzip'],
  ['json', 'none'],
  ['json', 'gzip'],
])("OpenTelemetry's exporter sends %s, with compression %s", async (encoding, compression) => {
  const server = await shared.tenant();
  expect(await logWithOtel(encoding, server, compression)).toEqual([{ code: 0 }, { code: 0 }]);
  expect(await server.results(`service.name=otel-${encoding} ${TOTALS}`)).toEqual(EXPECTED_TOTALS);
  expect(await server.results(`${TRACE_ID} | table timeUnixNano host scope.name reason`)).toEqual([
    { timeUnixNano: NANOS, host: 'web1', 'scope.name': 'checkout', reason: 'refusé' },
  ]);
});

test.each(ENCODINGS)('winston-loki sends %s', async (encoding) => {
  const server = await shared.tenant();
  expect(await logWithWinston(encoding, server)).toEqual([]);
  expect(await server.results(`service.name=winston-${encoding} ${TOTALS}`)).toEqual(EXPECTED_TOTALS);
  expect(await server.results(`${TRACE_ID} | table message`)).toEqual([{ message: 'refusé' }]);
});

test.each(ENCODINGS)('both senders learn of a wrong token in %s', async (encoding) => {
  const wrong = { url: shared.url, token: 'wrong' };
  expect((await logWithOtel(encoding, wrong))[0]).toMatchObject({ code: 1, error: { code: 401 } });
  expect((await logWithWinston(encoding, wrong))[0].message).toMatch(/401: The token is not valid/);
});

test('what was acknowledged survives a kill -9', async () => {
  const cwd = scratch();
  const killed = await startServer({ cwd });
  await Promise.all(ENCODINGS.flatMap((encoding) => [logWithOtel(encoding, killed), logWithWinston(encoding, killed)]));
  await killed.end('SIGKILL');
  const server = await serveHere({ cwd });
  expect(await server.results('* | stats count by source')).toEqual(
    ['otel-json', 'otel-protobuf', 'winston-json', 'winston-protobuf'].map((source) => ({ source, count: '1000' })),
  );
});

test('while the store cannot be written, senders get the 503 that makes them try again', async () => {
  const server = await serveHere();
  // A file is in the way of the index's folder.
  const obstacle = `${server.cwd}/.logidx/indexes/blocked`;
  writeFileSync(obstacle, '');
  const otlp = () => sendOtlp(server, 'protobuf', exportOf([recordOf('kept')]), { path: '/v1/logs?index=blocked' });
  expect(await otlp()).toMatchObject({ status: 503, code: 14 });
  expect((await sendLoki(server, 'json', pushOf({}, [NANOS, 'lost']), { query: '?index=blocked' })).status).toBe(503);
  expect((await server.call('/ready')).status).toBe(503);
  rmSync(obstacle);
  await expect.poll(async () => (await otlp()).status, PATIENCE).toBe(200);
  expect(await server.texts()).toEqual(['kept']);
});

test('records for one index too many are rejected, and the others are stored', async () => {
  const server = await serveHere();
  for (let n = 1; n < 200; n++) mkdirSync(`${server.cwd}/.logidx/indexes/i${n}`);
  const resourceLogs = ['main', 'extra'].map((index) => resourceOf([recordOf(index)], { 'com.splunk.index': index }));
  expect((await sendOtlp(server, 'json', { resourceLogs })).partialSuccess).toEqual({
    rejectedLogRecords: '1',
    errorMessage: expect.stringContaining('200 indexes'),
  });
  expect((await sendLoki(server, 'json', pushOf({}, [NANOS, 'x']), { query: '?index=extra' })).status).toBe(400);
  expect(await server.texts('index=main')).toEqual(['main']);
});
