/** An HTTP request within a line that is not an access log's, with the same field names. */

import { REQUEST_FIELDS, type Request } from '../access/fields.js';
import { extractorFrom } from '../extractor.js';
import type { Format } from '../format.js';

const METHOD = '(GET|POST|PUT|DELETE|HEAD|OPTIONS|PATCH|CONNECT|TRACE)';
/** The status and the size may follow, bare or labelled. */
const REQUEST = new RegExp(
  String.raw`(?<![^\s"'[(=:])${METHOD} ([^\s"]{1,8192}) (HTTP/\d(?:\.\d)?)(?=["'\s,)\]]|$)` +
    String.raw`(?:"? +(?:status: )?([1-5]\d\d)(?!\S)(?: +(?:len: )?(\d+)(?!\S))?)?`,
);

interface Exchange extends Request {
  readonly status?: string;
  readonly bytes?: string;
}

const FIELDS = new Map<string, (exchange: Exchange) => string | undefined>([
  ...Object.entries(REQUEST_FIELDS),
  ['status', ({ status }) => status],
  ['bytes', ({ bytes }) => bytes],
]);

function exchangeIn(text: string): Exchange | undefined {
  const parts = text.includes(' HTTP/') && REQUEST.exec(text);
  return parts ? { method: parts[1], uri: parts[2], version: parts[3], status: parts[4], bytes: parts[5] } : undefined;
}

export const httpRequest: Format = { name: 'http_request', fallbackFields: extractorFrom(exchangeIn, FIELDS) };
