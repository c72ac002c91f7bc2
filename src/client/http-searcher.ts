/** A `Searcher` that sends each request to a `logidx serve`. */

import { LogidxError } from '../base/errors.js';
import {
  checkTerms,
  type Frame,
  type Searcher,
  type SearchRequest,
  type SearchStream,
  type Summary,
} from '../search/api.js';
import { withParts } from '../search/browse/parts.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from '../search/browse/requests.js';
import { LOGIDX_HEADER } from '../wire/hec.js';
import { ASK_PATH, decodeFrame, type FrameLine, type Line, linesOf, SEARCH_PATH } from '../wire/search.js';
import { Client } from './http-client.js';

export class HttpSearcher implements Searcher {
  private readonly client: Client;

  constructor(url: string) {
    this.client = new Client(url);
  }

  get url(): string {
    return this.client.url;
  }

  /** The server sends the summary last, so a search that is left early has none. */
  search(request: SearchRequest, signal?: AbortSignal): SearchStream {
    checkTerms(request.terms);
    const lines = this.lines(SEARCH_PATH, { ...request, client: { tz: machineZone() } }, signal);
    let summary: Summary | undefined;
    async function* frames(): AsyncGenerator<Frame> {
      try {
        for await (const line of lines) {
          if (line.kind === 'end') summary = line;
          else yield decodeFrame(line as FrameLine);
        }
      } catch (error) {
        // An abort is the normal end of a followed search.
        if (!(request.follow && signal?.aborted)) throw error;
      }
    }
    return { [Symbol.asyncIterator]: frames, summary: () => summary };
  }

  ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    { signal, tz = machineZone(), onPart }: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    return withParts(onPart, async (take) => {
      let answer: unknown;
      for await (const line of this.lines(ASK_PATH, { name, request, tz }, signal)) {
        if (line.kind === 'part') take(line.value as AnswerOf<Name>);
        if (line.kind === 'answer') answer = line.value;
      }
      return answer as AnswerOf<Name>;
    });
  }

  /** Throws unless the reply is whole. */
  private async *lines(path: string, request: object, signal: AbortSignal | undefined): AsyncGenerator<Line> {
    const { client } = this;
    const reply = await client.call(path, { body: JSON.stringify(request), signal });
    const otherVersion = (): LogidxError =>
      new LogidxError('BAD_OPTION', {
        message: `${client.url} is not a logidx server that this version can search (HTTP ${reply.statusCode}).`,
        remedy: 'Give the URL that "logidx serve" printed.',
      });
    try {
      if (reply.headers[LOGIDX_HEADER] === undefined || reply.statusCode === 404) throw otherVersion();
      if (reply.statusCode === 401) throw client.refusedToken();
      // A proxy can make a reply that broke off look finished, so only the last line proves that it is whole.
      let isWhole = false;
      for await (const text of linesOf(reply.setEncoding('utf8'))) {
        const line: Line = JSON.parse(text);
        if (line.kind === 'fault') throw new LogidxError(line.fault.code, line.fault);
        if (line.kind === 'start' && !line.commands) throw otherVersion();
        isWhole = line.kind === 'end' || line.kind === 'answer';
        yield line;
      }
      if (!isWhole) throw new Error('The last line is missing.');
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof LogidxError) throw error;
      throw new LogidxError('INCOMPLETE', {
        message: `The connection to ${client.url} broke before the answer was whole.`,
        remedy: 'Check that the server is running, and search again.',
        cause: error,
      });
    } finally {
      reply.destroy();
    }
  }
}

/** Days and clock times are in the user's zone, wherever the server is. */
function machineZone(): string | undefined {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return timeZone === 'Etc/Unknown' ? undefined : timeZone;
}
