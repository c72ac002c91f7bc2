/** The parameters of a REST call, from its query string and its form-encoded body. */

import type { FastifyRequest } from 'fastify';
import { formatCount, parseNumber } from '../../../base/text.js';
import type { SearchRequest } from '../../../search/api.js';
import { timeReader } from '../../../spl/eval/functions/time.js';
import { requiring } from '../../../spl/rows/required-fields.js';
import { nowMicros } from '../../../time/calendar.js';
import { zoneNamed } from '../../../time/zone.js';
import { HttpError } from '../../http-error.js';
import { queryOf } from '../../request-reply.js';
import type { Services } from '../../services.js';

const MAX_FORM_BYTES = 1024 * 1024;
const MAX_PARAMETERS = 1000;
/** These bound work that is done on the event loop, where no time limit can stop it. */
const MAX_FIELD_PATTERNS = 100;
const MAX_TIME_FORMAT_LENGTH = 100;
/** Splunk returns these fields with every event. logidx computes them only for a search that names them. */
const USUAL_FIELDS = ['*', '_indextime', 'linecount', 'splunk_server'];

const paramsByRequest = new WeakMap<FastifyRequest, Params>();

/** Whether the caller asked for JSON. If the body has not been read yet, only the query string counts. */
export function wantsJson(request: FastifyRequest): boolean {
  const params = paramsByRequest.get(request) ?? new Params(queryOf(request));
  return /^json/i.test(params.text('output_mode') ?? '');
}

/** Takes off Splunk's leading `search`, which with no terms means every event. */
export function logidxQuery(search: string): string {
  const own = search.replace(/^\s*search(?:\s+|$)/i, '');
  const readsEvents = own !== search || !/^\s*\|/.test(own);
  return readsEvents && /^\s*(?:\||$)/.test(own) ? `* ${own}` : own;
}

export class Params {
  constructor(private readonly values: URLSearchParams) {}

  /** Parses the body as a form whatever its `Content-Type`, because Splunk's own client sometimes omits that. */
  static async of(request: FastifyRequest, { bodies }: Services, maxBytes = MAX_FORM_BYTES): Promise<Params> {
    const form = new URLSearchParams(
      request.method === 'POST' ? await bodies.with(request.raw, String, { maxBytes }) : '',
    );
    if (form.size > MAX_PARAMETERS)
      throw new HttpError(400, `A call can have ${formatCount(MAX_PARAMETERS)} parameters.`);
    const params = new Params(new URLSearchParams([...queryOf(request), ...form]));
    paramsByRequest.set(request, params);
    return params;
  }

  get length(): number {
    return [...this.values].reduce((sum, [name, value]) => sum + name.length + value.length, 0);
  }

  /** The parameters as a form. */
  encoded(): string {
    return this.values.toString();
  }

  /** The parameter's last value. An empty value counts as absent. */
  text(name: string): string | undefined {
    return this.values.getAll(name).at(-1) || undefined;
  }

  /** The parameters whose names start with `prefix`, without it. */
  withPrefix(prefix: string): [name: string, value: string][] {
    return [...this.values].flatMap(([name, value]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), value] as [string, string]] : [],
    );
  }

  /** The fields that the reply should have. Empty means all fields. */
  fieldList(): string[] {
    const names = [...this.values.getAll('f'), ...(this.text('field_list')?.split(',') ?? [])]
      .map((name) => name.trim())
      .filter(Boolean);
    if (names.filter((name) => name.includes('*')).length <= MAX_FIELD_PATTERNS) return names;
    throw new HttpError(
      400,
      `A call can name ${MAX_FIELD_PATTERNS} fields with wildcards.`,
      'Choose them in the search, with "| table".',
    );
  }

  timeFormat(name: string): string | undefined {
    const format = this.text(name);
    if ((format?.length ?? 0) <= MAX_TIME_FORMAT_LENGTH) return format;
    throw new HttpError(400, `Invalid ${name}.`, `Use up to ${MAX_TIME_FORMAT_LENGTH} characters.`);
  }

  /** Parses a whole number. A negative one, which means "no limit" to Splunk, becomes 0. */
  count(name: string): number | undefined {
    const text = this.text(name);
    const number = text === undefined ? undefined : parseNumber(text);
    if (text !== undefined && !Number.isSafeInteger(number))
      throw new HttpError(400, `Invalid ${name}.`, 'Give a whole number.');
    return number && Math.max(number, 0);
  }

  oneOf<Choice extends string>(name: string, choices: readonly Choice[]): Choice {
    const text = this.text(name)?.toLowerCase() ?? choices[0];
    if (choices.includes(text as Choice)) return text as Choice;
    throw new HttpError(400, `Invalid ${name}.`, `This server has ${choices.join(', ')}.`);
  }

  /** Rejects an unsupported parameter that cannot be ignored, because it would change the results. */
  refuse(name: string, remedy: string): void {
    if (this.text(name) !== undefined) throw new HttpError(400, `The parameter ${name} is not supported here.`, remedy);
  }

  searchRequest(): SearchRequest {
    const search = this.text('search');
    if (search === undefined)
      throw new HttpError(400, 'The search parameter is missing.', 'Give one, as in search=search error.');
    this.refuse('now', 'Give earliest_time and latest_time as absolute times.');
    this.oneOf('search_mode', ['normal']);
    const bounds = ['index_earliest', 'index_latest'].flatMap((name) => {
      const time = this.time(name);
      return time === undefined ? [] : [`_${name}=${JSON.stringify(time)}`];
    });
    const query = logidxQuery(search);
    if (/^\s*\|/.test(query))
      for (const name of ['index_earliest', 'index_latest']) this.refuse(name, 'Start the query with a search.');
    return {
      query: [...bounds, query].join(' '),
      earliest: this.time('earliest_time'),
      latest: this.time('latest_time'),
      fields: [...requiring([...USUAL_FIELDS, ...this.values.getAll('rf'), ...this.fieldList()])],
    };
  }

  /** A time that does not match `time_format` may be relative, so it is left for the search to parse. */
  private time(name: string): string | undefined {
    const [text, format] = [this.text(name), this.timeFormat('time_format')];
    if (text === undefined || format === undefined) return text;
    return timeReader(format, { now: nowMicros(), zone: zoneNamed(undefined) })(text) ?? text;
  }
}
