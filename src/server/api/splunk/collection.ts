/** The routes that Splunk's read-only collections share: a list that can be filtered and paged, and one member. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { wildcardTest } from '../../../match/value-match.js';
import type { Caller } from '../../auth/authenticator.js';
import type { Right } from '../../auth/grant.js';
import { HttpError } from '../../http-error.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { Params } from './params.js';
import { type Entry, sendPageOfFeed } from './replies.js';

export const APP = 'search';
const MAX_FILTER_LENGTH = 256;

export interface Member {
  readonly name: string;
  readonly content: Entry['content'];
}

export interface Collection {
  /** Its path under `/services`. */
  readonly path: string;
  readonly right?: Right;
  /** The names of the paths under a member that can be posted to. */
  readonly actions?: readonly string[];
  /** How to change the collection, since the API cannot. */
  readonly remedy: string;
  /** With `name`, it need give only the member of that name. */
  members(
    caller: Caller,
    services: Services,
    name: string | undefined,
    params: Params,
  ): Promise<readonly Member[]> | readonly Member[];
}

export function addCollection(app: FastifyInstance, prefix: string, collection: Collection, services: Services): void {
  const url = `${prefix}/${collection.path}`;
  const get = async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> => {
    const caller = callerOf(request, services, collection.right);
    const params = await Params.of(request, services);
    const { name } = request.params as { name?: string };
    const matches = name === undefined ? filterOf(params.text('search')) : (member: Member) => member.name === name;
    const members = (await collection.members(caller, services, name, params)).filter(matches);
    if (name !== undefined && members.length === 0) throw noSuchMember(collection, name);
    return sendPageOfFeed(reply, collection.path, members, params, (member) => entryOf(collection, member));
  };
  const refuse = async (request: FastifyRequest, reply: FastifyReply): Promise<never> => {
    callerOf(request, services);
    reply.header('allow', 'GET');
    throw new HttpError(405, `${collection.path} is read-only on this server.`, collection.remedy);
  };
  for (const path of [url, `${url}/:name`]) {
    app.get(path, get);
    app.route({ method: ['POST', 'DELETE'], url: path, handler: refuse });
  }
}

/** A member that the token may not see gets the same reply, so that its name is not revealed. */
export function noSuchMember({ path }: Collection, name: string): HttpError {
  return new HttpError(404, `Could not find object id=${name}.`, `GET ${path} lists those that this token can see.`);
}

function entryOf({ path, actions = [] }: Collection, { name, content }: Member): Entry {
  const alternate = `/servicesNS/nobody/${APP}/${path}/${encodeURIComponent(name)}`;
  // The Java SDK posts only to the actions that an entry links to.
  const links = Object.fromEntries(actions.map((action) => [action, `${alternate}/${action}`]));
  return {
    name,
    author: 'nobody',
    links: { alternate, list: alternate, ...links },
    acl: { owner: 'nobody', app: APP, sharing: 'global', can_write: false },
    content,
  };
}

/** Each word of the filter is `key=pattern`, or text that must be in the name or in any value. */
function filterOf(search = ''): (member: Member) => boolean {
  if (search.length > MAX_FILTER_LENGTH)
    throw new HttpError(400, 'Invalid search.', `Use up to ${MAX_FILTER_LENGTH} characters.`);
  const tests = (search.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => {
    const [, key, pattern] = /^(?:([\w.:]+)=)?(.*)$/s.exec(word.replaceAll('"', '')) as RegExpExecArray;
    const fits = wildcardTest((key ? pattern : `*${pattern}*`).toLowerCase());
    return ({ name, content }: Member): boolean =>
      Object.entries({ name, title: name, ...content }).some(
        ([own, value]) => (!key || key === own) && spellingsOf(value).some(fits),
      );
  });
  return (member) => tests.every((test) => test(member));
}

function spellingsOf(value: unknown): string[] {
  return typeof value === 'boolean' ? [String(value), String(Number(value))] : [String(value).toLowerCase()];
}
