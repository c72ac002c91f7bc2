import { anyValueOf, attributesOf, decode, lokiProtobuf, otlpProtobuf } from '../support/push-protobuf.mjs';
import { TOKEN } from './support.js';

export const ENCODINGS = ['protobuf', 'json'];
export const NANOS = '1773478800123456789';
export const TRACE_ID = '5b8efff798038103d269b633813fc60c';
export const ACCESS_LINE = '10.1.2.3 - bob [14/Mar/2026:09:00:00 +0000] "GET /cart HTTP/1.1" 503 17 "-" "curl/8.5"';

export const recordOf = (body, attributes = {}, more = {}) => ({
  timeUnixNano: NANOS,
  body: anyValueOf(body),
  attributes: attributesOf(attributes),
  ...more,
});

export const resourceOf = (logRecords, attributes = {}, scope = {}) => ({
  resource: { attributes: attributesOf(attributes) },
  scopeLogs: [{ scope, logRecords }],
});

export const exportOf = (...resource) => ({ resourceLogs: [resourceOf(...resource)] });
export const pushOf = (stream, ...values) => ({ streams: [{ stream, values }] });

async function post(server, path, encoding, body, { token = server.token ?? TOKEN, headers } = {}) {
  const reply = await fetch(server.url + path, {
    method: 'POST',
    body,
    headers: {
      'content-type': encoding === 'json' ? 'application/json' : 'application/x-protobuf',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });
  return { status: reply.status, headers: reply.headers, bytes: Buffer.from(await reply.arrayBuffer()) };
}

/** A string or a buffer is sent as it is. */
export function bodyIn(encoding, request) {
  if (typeof request === 'string' || request instanceof Uint8Array) return request;
  return encoding === 'json' ? JSON.stringify(request) : (request.streams ? lokiProtobuf : otlpProtobuf)(request);
}

export async function sendOtlp(server, encoding, request, { path = '/v1/logs', ...options } = {}) {
  const { status, headers, bytes } = await post(server, path, encoding, bodyIn(encoding, request), options);
  const reply = encoding === 'json' ? JSON.parse(bytes) : decode(status === 200 ? 'Response' : 'Status', bytes);
  return { status, type: headers.get('content-type'), ...reply };
}

export async function sendLoki(server, encoding, request, { query = '', ...options } = {}) {
  const path = `/loki/api/v1/push${query}`;
  const { status, headers, bytes } = await post(server, path, encoding, bodyIn(encoding, request), options);
  return { status, text: bytes.toString(), rejected: Number(headers.get('x-logidx-rejected')) };
}
