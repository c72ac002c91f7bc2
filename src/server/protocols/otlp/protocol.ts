/** OpenTelemetry's protocol for logs over HTTP. A reply is in the encoding of its request. */

import type { FastifyInstance, FastifyReply } from 'fastify';
import protobuf, { type Writer } from 'protobufjs/minimal.js';
import { asBuffer } from '../../../base/bytes.js';
import { errorText } from '../../http-error.js';
import type { Services } from '../../services.js';
import { readJsonGroups } from '../records/json-groups.js';
import { bytesTag, varintTag } from '../records/protobuf.js';
import { isJsonRequest, type RecordsParser, receive, statusForSender } from '../records/receive.js';
import { RecordBatcher, type Rejections } from '../records/record-batcher.js';
import { JSON_SHAPE } from './from-json.js';
import { readProtobuf } from './from-protobuf.js';
import { LABEL_RULES } from './log-record.js';

/** The second is where Loki takes OTLP, so a sender that was set up for Loki needs only another host. */
const PATHS = ['/v1/logs', '/otlp/v1/logs'];
/** The code of a `google.rpc.Status`, by HTTP status. The rest are INVALID_ARGUMENT. */
const RPC_CODES: Readonly<Record<number, number>> = { 401: 16, 403: 7, 413: 8, 503: 14 };
const INVALID_ARGUMENT = 3;

const PARSER: RecordsParser = {
  name: 'otlp',
  parse(body, { defaults, isJson }) {
    const batcher = new RecordBatcher(
      body.length,
      { ...defaults, sourcetype: defaults.sourcetype ?? 'otlp' },
      LABEL_RULES,
    );
    if (isJson) readJsonGroups(asBuffer(body), JSON_SHAPE, batcher);
    else readProtobuf(asBuffer(body), batcher);
    return batcher.finish();
  },
};

export const OTLP = { ...PARSER, paths: PATHS, addRoutes };

function addRoutes(app: FastifyInstance, services: Services): void {
  app.setErrorHandler((error, _request, reply) => sendStatus(reply, error));
  for (const path of PATHS)
    app.post(path, async (request, reply) => sendResponse(reply, await receive(request, PARSER, services)));
}

/** Rejected records are reported with a 200, since a sender drops the whole batch at a 400. */
function sendResponse(reply: FastifyReply, rejected: Rejections | undefined): FastifyReply {
  if (!rejected) return send(reply, {}, (writer) => writer);
  const { count, reason } = rejected;
  return send(reply, { partialSuccess: { rejectedLogRecords: String(count), errorMessage: reason } }, (writer) =>
    writeNumberAndText(writer.uint32(bytesTag(1)).fork(), count, reason).ldelim(),
  );
}

function sendStatus(reply: FastifyReply, error: unknown): FastifyReply {
  const status = statusForSender(error);
  const [code, message] = [RPC_CODES[status] ?? INVALID_ARGUMENT, errorText(error)];
  return send(reply.code(status), { code, message }, (writer) => writeNumberAndText(writer, code, message));
}

/** A partial success and a status both have a number in field 1 and a text in field 2. */
function writeNumberAndText(writer: Writer, number: number, text: string): Writer {
  return writer.uint32(varintTag(1)).uint32(number).uint32(bytesTag(2)).string(text);
}

function send(reply: FastifyReply, json: object, write: (writer: Writer) => Writer): FastifyReply {
  // The type has no charset, because the Collector compares it as a whole before it reads a partial success.
  return isJsonRequest(reply.request)
    ? reply.header('content-type', 'application/json').send(Buffer.from(JSON.stringify(json)))
    : reply.header('content-type', 'application/x-protobuf').send(asBuffer(write(protobuf.Writer.create()).finish()));
}
