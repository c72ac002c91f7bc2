// Measures OTLP and Loki's push beside HEC, on the same lines in the same batches.

import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { attributesOf, lokiProtobuf, otlpProtobuf } from '../test/support/push-protobuf.mjs';
import { flush, preload } from './corpus.mjs';
import { envelopeOf, HEC, postBatches, SENDERS, secondsOf, withServer, writeBatches } from './hec.mjs';
import { median } from './processes.mjs';
import { count, progress, ratio, size, table, time } from './report.mjs';

/** OTLP should reach half of HEC's speed. */
const TARGET = 2;
const PROTOBUF = 'application/x-protobuf';

const nanosOf = (number) => `${secondsOf(number).replace('.', '')}000000`;

/** What an instrumented application adds to a line. Four records share a trace. */
function contextOf(number) {
  const digest = (text) => createHash('md5').update(text).digest('hex');
  return {
    own: {
      severityNumber: 9,
      severityText: 'INFO',
      traceId: digest(`trace ${number >> 2}`),
      spanId: digest(`span ${number}`).slice(0, 16),
    },
    attributes: { 'thread.name': `worker-${number % 16}`, 'code.function': 'handle', 'code.lineno': number % 400 },
  };
}

const bareRecord = ({ line, number }) => ({ timeUnixNano: nanosOf(number), body: { stringValue: line } });

function fullRecord(event) {
  const { own, attributes } = contextOf(event.number);
  return { ...bareRecord(event), ...own, attributes: attributesOf(attributes) };
}

function fullEnvelope({ line, number }) {
  const { own, attributes } = contextOf(number);
  return envelopeOf(number, JSON.stringify({ body: line, ...own, ...attributes }));
}

const otlp = (recordOf, encode, type) => ({
  path: () => '/v1/logs',
  type,
  target: TARGET,
  body(events, source) {
    const resource = { attributes: attributesOf({ 'service.name': source }) };
    return encode({ resourceLogs: [{ resource, scopeLogs: [{ scope: {}, logRecords: events.map(recordOf) }] }] });
  },
});

const loki = (encode, type) => ({
  path: () => '/loki/api/v1/push',
  type,
  body: (events, filename) =>
    encode({ streams: [{ stream: { filename }, values: events.map(({ line, number }) => [nanosOf(number), line]) }] }),
});

/** The first way in each table is the one that the others are compared with. */
const TABLES = {
  'Bare lines': {
    HEC,
    'OTLP, protobuf': otlp(bareRecord, otlpProtobuf, PROTOBUF),
    'OTLP, JSON': otlp(bareRecord, JSON.stringify),
    'Loki, protobuf': loki(lokiProtobuf, PROTOBUF),
    'Loki, JSON': loki(JSON.stringify),
  },
  'Lines with a level, trace ids and three attributes': {
    'HEC, as JSON events': { ...HEC, body: (events) => events.map(fullEnvelope).join('') },
    'OTLP, protobuf': otlp(fullRecord, otlpProtobuf, PROTOBUF),
    'OTLP, JSON': otlp(fullRecord, JSON.stringify),
  },
};

export async function measureProtocols({ corpus, scratch, runs }) {
  const store = join(scratch, 'server-store');
  for (const [title, ways] of Object.entries(TABLES)) {
    const measures = Object.entries(ways).map(([name, way], i) => {
      progress(`Writing the batches for ${name}`);
      return { name, posts: writeBatches(corpus, join(scratch, `batches-${i}`), way), rounds: [] };
    });
    await flush(scratch);
    progress('Timing the server');
    // The ways take turns, so that a busy period slows them all alike.
    for (let round = 0; round < runs; round++)
      for (const { posts, rounds } of measures) rounds.push(await withServer(store, (server) => timed(server, posts)));
    for (const { posts } of measures) rmSync(posts.path);
    print(title, measures);
  }
}

async function timed(server, posts) {
  preload(posts.path);
  const processorMilliseconds = async () => 1000 * (await server.metric('process_cpu_seconds_total'));
  const before = await processorMilliseconds();
  const start = performance.now();
  await postBatches(server, posts);
  const wall = performance.now() - start;
  const processor = (await processorMilliseconds()) - before;
  const [{ count: stored }] = await server.search('* | stats count');
  if (Number(stored) !== posts.events) throw new Error(`The server has ${stored} events, not ${posts.events}.`);
  return { wall, processor };
}

function print(title, measures) {
  const usual = ({ rounds }, name) => median(rounds.map((round) => round[name]));
  const [hec] = measures;
  const columns = ['Protocol', 'Sent', 'Processor time', "Against HEC's", 'Time', "Against HEC's", 'Target', 'Met'];
  const row = table(`${title}: ${count(hec.posts.events)} events, ${SENDERS} senders`, columns);
  for (const measure of measures) {
    const cells = (name, target) => [
      time({ milliseconds: usual(measure, name) }),
      ...ratio(usual(measure, name) / usual(hec, name), target),
    ];
    const { bytes, way } = measure.posts;
    row(measure.name, size(bytes), ...cells('processor').slice(0, 2), ...cells('wall', way.target));
  }
}
