/**
 * Sends the replies that are not results: in JSON if that was asked for, and otherwise in XML. Splunk's Python and Java
 * SDKs log in and poll jobs in XML, whichever format they want results in.
 */

import type { FastifyReply } from 'fastify';
import { errorText, statusOf } from '../../http-error.js';
import { HecError } from '../../protocols/hec/status.js';
import { wantsJson } from './params.js';
import { element, type Message, messagesXml, XML_DECLARATION, XML_TYPE, xmlText } from './xml.js';

/** The Splunk version that the server claims to be. Clients choose their API paths by it. */
export const SPLUNK_VERSION = '9.4.0';

const NAMESPACES = {
  xmlns: 'http://www.w3.org/2005/Atom',
  'xmlns:s': 'http://dev.splunk.com/ns/rest',
  'xmlns:opensearch': 'http://a9.com/-/spec/opensearch/1.1/',
};

export interface Entry {
  readonly name: string;
  readonly author: string;
  readonly links: { readonly alternate: string };
  readonly acl: object;
  readonly content: { readonly messages?: readonly Message[]; readonly [name: string]: unknown };
}

interface Paging {
  readonly total: number;
  readonly perPage: number;
  readonly offset: number;
}

export function sendValue(reply: FastifyReply, name: string, value: string | number): FastifyReply {
  return send(reply, { [name]: value }, () => element('response', element(name, xmlText(String(value)))));
}

export function sendMessage(reply: FastifyReply, message: Message): FastifyReply {
  return send(reply, { messages: [message] }, () => element('response', messagesXml([message])));
}

export function sendFailure(reply: FastifyReply, error: unknown): FastifyReply {
  const status = statusOf(error);
  const text = error instanceof HecError && error.detail ? `${error.message}. ${error.detail}` : errorText(error);
  const type = status !== 401 ? 'FATAL' : text === 'Unauthorized' ? 'ERROR' : 'WARN';
  return sendMessage(reply.code(status), { type, text });
}

/** In XML, a single entry is sent without an enclosing feed. */
export function sendEntry(reply: FastifyReply, entry: Entry): FastifyReply {
  return send(reply, { entry: [entry], messages: [] }, () => entryXml(entry, NAMESPACES));
}

export function sendFeed(reply: FastifyReply, title: string, entries: readonly Entry[], paging: Paging): FastifyReply {
  const generator = { version: SPLUNK_VERSION };
  return send(reply, { generator, entry: entries, paging, messages: [] }, () => {
    const parts = [
      element('title', title),
      element('generator', '', generator),
      element('opensearch:totalResults', String(paging.total)),
      element('opensearch:itemsPerPage', String(paging.perPage)),
      element('opensearch:startIndex', String(paging.offset)),
      ...entries.map((entry) => entryXml(entry)),
    ];
    return element('feed', parts.join('\n'), NAMESPACES);
  });
}

function send(reply: FastifyReply, json: object, xml: () => string): FastifyReply {
  return wantsJson(reply.request) ? reply.send(json) : reply.type(XML_TYPE).send(`${XML_DECLARATION}${xml()}\n`);
}

function entryXml({ name, author, links, acl, content }: Entry, namespaces = {}): string {
  const messages: Record<string, string[]> = {};
  for (const { type, text } of content.messages ?? [])
    messages[type.toLowerCase()] = [...(messages[type.toLowerCase()] ?? []), text];
  const parts = [
    element('title', xmlText(name)),
    element('id', xmlText(links.alternate)),
    element('link', '', { href: links.alternate, rel: 'alternate' }),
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
