/** Common and combined access logs, with the field names of Splunk's `access_combined`. A dash stays a dash. */

import { type Extractor, extractorFrom, unescapeQuotes } from '../extractor.js';

const QUOTED = String.raw`"([^"\\\n]*(?:\\.[^"\\\n]*)*)"`;
/** Some servers put their own name first. */
const COMMON = String.raw`^(?:\S+ )??(\S+) (\S+) (\S+) \[(\d[^\]\n]{18,40})\] ${QUOTED} (\d{3}|-) (\d+|-)(?!\S)`;
const LINE = new RegExp(`${COMMON}(?: ${QUOTED}(?: ${QUOTED}(?: ${QUOTED})?)?)?(.*)`);
/** The fields that are simply a group of `COMMON`, by its number. */
const PLAIN_GROUPS = ['', 'clientip', 'ident', 'user', 'req_time', '', 'status', 'bytes'];
const REQUEST = 5;
const REFERER = 8;

type Parts = RegExpExecArray;

export interface Request {
  readonly method?: string;
  readonly uri?: string;
  readonly version?: string;
}

function requestOf(parts: Parts): Request {
  const [, method, uri, version] = /^(\S+)(?: +(.*?))?(?: +(HTTP\/\S+))?$/.exec(unescapeQuotes(parts[REQUEST])) ?? [];
  return { method, uri, version };
}

function pathOf({ uri }: Request): string | undefined {
  return uri?.replace(/^\w+:\/\/[^/?]*|\?.*/g, '');
}

/** The fields of an HTTP request, wherever one is found. */
export const REQUEST_FIELDS: Readonly<Record<string, (request: Request) => string | undefined>> = {
  method: ({ method }) => method,
  uri: ({ uri }) => uri,
  uri_domain: ({ uri }) => uri?.match(/^\w+:\/\/[^/?]*/)?.[0],
  uri_path: pathOf,
  uri_query: ({ uri }) => uri?.match(/\?(.*)/)?.[1],
  root: (request) => pathOf(request)?.match(/^\/+([^/]+)\//)?.[1],
  file: (request) => pathOf(request)?.split('/').at(-1),
  version: ({ version }) => version,
};

const quoted =
  (group: number) =>
  (parts: Parts): string | undefined =>
    parts[group] && unescapeQuotes(parts[group]);

const FIELDS = new Map<string, (parts: Parts) => string | undefined>([
  ['clientip', (parts) => parts[1]],
  ['ident', (parts) => parts[2]],
  ['user', (parts) => parts[3]],
  ['req_time', (parts) => parts[4]],
  ...Object.entries(REQUEST_FIELDS).map(([name, read]) => [name, (parts: Parts) => read(requestOf(parts))] as const),
  ['status', (parts) => parts[6]],
  ['bytes', (parts) => parts[7]],
  ['referer', quoted(REFERER)],
  ['referer_domain', (parts) => parts[REFERER]?.match(/^\w+:\/\/[^/?]*/)?.[0]],
  ['useragent', quoted(9)],
  ['cookie', quoted(10)],
  ['other', (parts) => parts[11].trim()],
]);

export function isAccessLine(text: string): boolean {
  return LINE.test(text);
}

const wholeLine = extractorFrom((text) => (text.includes('] "') && LINE.exec(text)) || undefined, FIELDS);

export const accessLog: Extractor = {
  all: wholeLine.all,
  reader(name) {
    const wanted = name === '' ? -1 : PLAIN_GROUPS.indexOf(name);
    if (wanted < 0) return wholeLine.reader(name);
    // Only the wanted group captures, because making the other groups' strings would take most of the time.
    let group = 0;
    const pattern = new RegExp(COMMON.replace(/\((?!\?)/g, () => (++group === wanted ? '(' : '(?:')));
    return (text) => (text.includes('] "') ? pattern.exec(text)?.[1] : undefined);
  },
};
