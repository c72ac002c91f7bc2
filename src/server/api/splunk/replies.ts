/**
 * Sends the replies that are not results: in JSON if that was asked for, and otherwise in XML. Splunk's Python and Java
 * SDKs log in and poll jobs in XML, whichever format they want results in.
 */

import type { FastifyReply } from 'fastify';
import { strftime } from '../../../time/strftime.js';
import { zoneNamed } from '../../../time/zone.js';
import { errorText, statusOf } from '../../http-error.js';
import { HecError } from '../../protocols/hec/status.js';
import { type Params, wantsJson } from './params.js';
import { element, type Message, messagesXml, XML_DECLARATION, XML_TYPE, xmlText } from './xml.js';

/** The Splunk version that the server claims to be. Clients choose their API paths by it. */
export const SPLUNK_VERSION = '9.4.0';

const DEFAULT_LISTED = 30;

const NAMESPACES = {
  xmlns: 'http://www.w3.org/2005/Atom',
  'xmlns:s': 'http://dev.splunk.com/ns/rest',
  'xmlns:opensearch': 'http://a9.com/-/spec/opensearch/1.1/',
};

export interface Entry {
  readonly name: string;
  readonly author: string;
  readonly published?: string;
  readonly links: { readonly alternate: string; readonly [relation: string]: string };
  readonly acl: object;
  readonly content: { readonly messages?: readonly Message[]; readonly [name: string]: unknown };
}

interface Paging {
  readonly total: number;
  readonly perPage: number;
  readonly offset: number;
}

/** Atom's times have no fraction, which some clients could not parse. */
export function atomTime(milliseconds: number): string {
  return strftime('%Y-%m-%dT%H:%M:%S%:z', milliseconds * 1000, zoneNamed(undefined));
}

export function sendValue(reply: FastifyReply, name: string, value: string | number): FastifyReply {
  return sendDocument(reply, { [name]: value }, () => element('response', element(name, xmlText(String(value)))));
}

export function sendMessage(reply: FastifyReply, message: Message): FastifyReply {
  return sendDocument(reply, { messages: [message] }, () => element('response', messagesXml([message])));
}

export function sendFailure(reply: FastifyReply, error: unknown): FastifyReply {
  const status = statusOf(error);
  const text = error instanceof HecError && error.detail ? `${error.message}. ${error.detail}` : errorText(error);
  const type = status !== 401 ? 'FATAL' : text === 'Unauthorized' ? 'ERROR' : 'WARN';
  return sendMessage(reply.code(status), { type, text });
}

/** In XML, a single entry is sent without an enclosing feed. */
export function sendEntry(reply: FastifyReply, entry: Entry): FastifyReply {
  const updated = atomTime(Date.now());
  const json = { updated, entry: [entryJson(entry, updated)], messages: [] };
  return sendDocument(reply, json, () => entryXml(entry, updated, NAMESPACES));
}

export function pageOfFeed(params: Params, total: number): Paging {
  const offset = params.count('offset') ?? 0;
  return { total, perPage: (params.count('count') ?? DEFAULT_LISTED) || total, offset };
}

/** Sends the items that `count` and `offset` choose. */
export function sendPageOfFeed<Item>(
  reply: FastifyReply,
  title: string,
  items: readonly Item[],
  params: Params,
  entryOf: (item: Item) => Entry,
): FastifyReply {
  const paging = pageOfFeed(params, items.length);
  return sendFeed(reply, title, items.slice(paging.offset, paging.offset + paging.perPage).map(entryOf), paging);
}

export function sendFeed(
  reply: FastifyReply,
  title: string,
  entries: readonly Entry[],
  paging: Paging,
  messages: readonly Message[] = [],
): FastifyReply {
  const generator = { version: SPLUNK_VERSION };
  // The Java SDK fails on a feed or an entry that has no `updated`.
  const updated = atomTime(Date.now());
  const entry = entries.map((one) => entryJson(one, updated));
  return sendDocument(reply, { updated, generator, entry, paging, messages }, () => {
    const parts = [
      element('title', title),
      element('id', xmlText(reply.request.url.split('?', 1)[0])),
      element('updated', updated),
      element('generator', '', generator),
      element('opensearch:totalResults', String(paging.total)),
      element('opensearch:itemsPerPage', String(paging.perPage)),
      element('opensearch:startIndex', String(paging.offset)),
      ...(messages.length > 0 ? [feedMessagesXml(messages)] : []),
      ...entries.map((one) => entryXml(one, updated)),
    ];
    return element('feed', parts.join('\n'), NAMESPACES);
  });
}

export function sendDocument(reply: FastifyReply, json: object, xml: () => string): FastifyReply {
  return wantsJson(reply.request) ? reply.send(json) : reply.type(XML_TYPE).send(`${XML_DECLARATION}${xml()}\n`);
}

function feedMessagesXml(messages: readonly Message[]): string {
  return element('s:messages', messages.map(({ type, text }) => element('s:msg', xmlText(text), { type })).join(''));
}

function entryJson(entry: Entry, updated: string): object {
  return { ...entry, id: entry.links.alternate, updated };
}

function entryXml({ name, author, published, links, acl, content }: Entry, updated: string, namespaces = {}): string {
  const messages: Record<string, string[]> = {};
  for (const { type, text } of content.messages ?? [])
    messages[type.toLowerCase()] = [...(messages[type.toLowerCase()] ?? []), text];
  const parts = [
    element('title', xmlText(name)),
    element('id', xmlText(links.alternate)),
    element('updated', updated),
    ...(published ? [element('published', published)] : []),
    ...Object.entries(links).map(([rel, href]) => element('link', '', { href, rel })),
    element('author', element('name', xmlText(author))),
    element('content', valueXml({ ...content, messages: content.messages && messages, 'eai:acl': acl }), {
      type: 'text/xml',
    }),
  ];
  return element('entry', parts.join('\n'), namespaces);
}

/** Each key starts a new line, because scripts find keys with grep. */
function valueXml(value: unknown): string {
  if (Array.isArray(value)) return element('s:list', value.map((item) => element('s:item', valueXml(item))).join(''));
  if (typeof value !== 'object' || value === null)
    return xmlText(String(typeof value === 'boolean' ? Number(value) : (value ?? '')));
  const keys = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `\n${element('s:key', valueXml(member), { name })}`);
  return element('s:dict', `${keys.join('')}\n`);
}
