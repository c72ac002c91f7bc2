/** Splunk's `search/parser`: checks a query without running it, and lists its commands. */

import type { FastifyReply } from 'fastify';
import { joinParts, partsOf } from '../../../search/browse/query-parts.js';
import { scopeOf } from '../../auth/authenticator.js';
import { HttpError } from '../../http-error.js';
import type { Call } from './call.js';
import { logidxQuery } from './params.js';
import { sendDocument } from './replies.js';
import { element, xmlText } from './xml.js';

type Values = Readonly<Record<string, string | boolean>>;

export async function sendParse({ caller, params, reply, services }: Call): Promise<FastifyReply> {
  const given = params.text('q');
  if (given === undefined) throw new HttpError(400, 'The q parameter is missing.', 'Give one, as in q=search error.');
  const query = logidxQuery(given);
  const { eventParts, isTimeline } = await services.searches.within(scopeOf(caller)).ask('outline', { query });
  const [clause, ...steps] = partsOf(query);
  const parts = clause === '' ? steps : [`search ${clause}`, ...steps];
  // The outline counts an empty clause as a part.
  const eventCount = Math.max(eventParts - Number(clause === ''), 0);
  const summary = {
    eventsSearch: joinParts(parts.slice(0, eventCount)),
    eventsTimeOrdered: eventCount > 0,
    eventsStreaming: eventCount > 0,
    reportsSearch: joinParts(parts.slice(eventCount)),
    isStreamingSearch: isTimeline,
  };
  const commands = parts.map((part, i) => {
    const [command] = part.split(/\s/, 1);
    const pipeline = i < eventCount ? 'streaming' : 'report';
    return { command, rawargs: part.slice(command.length).trim(), pipeline, isGenerating: i === 0 };
  });
  return sendDocument(reply, { ...summary, commands }, () => {
    const items = commands.map((command) => element('item', dictXml(command)));
    return element('response', dictXml(summary) + element('list', items.join('')));
  });
}

/** Unlike an entry's, these elements have no namespace. */
function dictXml(values: Values): string {
  const keys = Object.entries(values).map(([name, value]) =>
    element('key', typeof value === 'boolean' ? String(Number(value)) : xmlText(value), { name }),
  );
  return element('dict', keys.join(''));
}
