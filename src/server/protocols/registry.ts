/** The protocols that send events to the HTTP port. Syslog has ports of its own, which `serve.ts` opens. */

import type { FastifyInstance } from 'fastify';
import { COLLECTOR } from '../../wire/hec.js';
import type { BodyParser } from '../intake/parser-pool.js';
import type { Services } from '../services.js';
import { HEC_PARSER } from './hec/parse-body.js';
import { addCollector } from './hec/routes.js';
import { LOKI } from './loki/protocol.js';
import { OTLP } from './otlp/protocol.js';

interface HttpProtocol extends BodyParser<unknown, unknown> {
  /** Each of the protocol's routes starts with one of these. */
  readonly paths: readonly string[];
  /** `app` is a Fastify scope of the protocol's own, so an error handler set on it affects no other routes. */
  addRoutes(app: FastifyInstance, services: Services): void;
}

export const HTTP_PROTOCOLS: readonly HttpProtocol[] = [
  { ...HEC_PARSER, paths: [COLLECTOR], addRoutes: addCollector },
  OTLP,
  LOKI,
];

export function protocolAt(url: string): HttpProtocol | undefined {
  return HTTP_PROTOCOLS.find(({ paths }) => paths.some((path) => url.startsWith(path)));
}
