/** Loki's push API. Its errors are plain text, which shippers copy into their own logs. */

import type { FastifyInstance } from 'fastify';
import { asBuffer } from '../../../base/bytes.js';
import { encodingOf } from '../../body.js';
import { fromSnappy } from '../../decompress.js';
import { errorText, HttpError, shuttingDown } from '../../http-error.js';
import type { Services } from '../../services.js';
import { readJsonGroups } from '../records/json-groups.js';
import { isJsonRequest, type RecordsParser, receive, statusForSender } from '../records/receive.js';
import { RecordBatcher } from '../records/record-batcher.js';
import { LABEL_RULES } from './entry.js';
import { JSON_SHAPE } from './from-json.js';
import { readProtobuf } from './from-protobuf.js';

const PUSH_PATH = '/loki/api/v1/push';
const READY_PATH = '/ready';

const PARSER: RecordsParser = {
  name: 'loki',
  parse(body, { defaults, isJson }) {
    const batcher = new RecordBatcher(
      body.length,
      { ...defaults, sourcetype: defaults.sourcetype ?? 'loki' },
      LABEL_RULES,
    );
    if (isJson) readJsonGroups(asBuffer(body), JSON_SHAPE, batcher);
    else readProtobuf(asBuffer(body), batcher);
    return batcher.finish();
  },
};

export const LOKI = { ...PARSER, paths: [PUSH_PATH, READY_PATH], addRoutes };

function addRoutes(app: FastifyInstance, services: Services): void {
  const { intake, stopping } = services;
  app.setErrorHandler((error, _request, reply) => reply.code(statusForSender(error)).send(`${errorText(error)}\n`));

  app.post(PUSH_PATH, async (request, reply) => {
    // Protobuf is always in a snappy block, which some senders also name as the encoding.
    const hasInnerBlock = !isJsonRequest(request) && encodingOf(request.raw) !== 'snappy';
    const rejected = await receive(request, PARSER, services, hasInnerBlock ? fromSnappy : undefined);
    if (rejected?.isTotal) throw new HttpError(400, 'No entry could be stored.', rejected.reason);
    // Loki answers 400 if it left any entry out, but winston-loki would then send the stored ones again, for ever.
    if (rejected) reply.header('x-logidx-rejected', rejected.count);
    return reply.code(204).send();
  });

  // Vector asks this before it sends. Like HEC's health check, it needs no token, so it does not give the reason.
  app.get(READY_PATH, async () => {
    if (stopping.aborted) throw shuttingDown();
    if (intake.unhealthyReason) throw new HttpError(503, 'The server is refusing events.', 'Its log says why.');
    return 'ready\n';
  });
}
