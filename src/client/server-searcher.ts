/** The client's side of a search head. */

import { LogidxError } from '../base/errors.js';
import type { AnswerOf, AskOptions, Backend, Questions, RequestOf } from '../search/browse/backend.js';
import type { StoreSummary } from '../search/distant-store.js';
import type { Frame, Question, SearchOrder } from '../server/searching/searcher.js';
import { LOGIDX_HEADER } from '../wire/hec.js';
import { ASK_PATH, type Line, SEARCH_PATH } from '../wire/search.js';
import { Client } from './http-client.js';

export class Remote implements Backend {
  private readonly client: Client;

  constructor(
    url: string,
    private readonly tz?: string,
  ) {
    this.client = new Client(url);
  }

  get url(): string {
    return this.client.url;
  }

  summary(): Promise<StoreSummary> {
    return this.answer({ name: 'summary', request: null }, {});
  }

  ask<Name extends keyof Questions>(
    name: Name,
    request: RequestOf<Name>,
    options: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    return this.answer({ name, request, tz: this.tz }, options);
  }

  search(order: SearchOrder, signal: AbortSignal | undefined): AsyncIterable<Frame> {
    return this.lines(SEARCH_PATH, order, signal) as AsyncIterable<Frame>;
  }

  private async answer<Answer>(question: Question, { signal, onPart }: AskOptions<Answer>): Promise<Answer> {
    let answer: unknown;
    for await (const line of this.lines(ASK_PATH, question, signal)) {
      if (line.kind === 'part') onPart?.(line.value as Answer);
      if (line.kind === 'answer') answer = line.value;
    }
    return answer as Answer;
  }

  /** Throws unless the reply is whole. */
  private async *lines(path: string, asked: object, signal: AbortSignal | undefined): AsyncGenerator<Line> {
    const { client } = this;
    const reply = await client.call(path, { body: JSON.stringify(asked), signal });
    try {
      if (reply.headers[LOGIDX_HEADER] === undefined || reply.statusCode === 404) {
        throw new LogidxError('BAD_OPTION', {
          message: `${client.url} is not a logidx server that this version can search (HTTP ${reply.statusCode}).`,
          remedy: 'Give the URL that "logidx serve" printed.',
        });
      }
      if (reply.statusCode === 401) throw client.refusedToken();
      // A proxy may pass on a reply that broke off as if it had ended.
      let isWhole = false;
      for await (const text of linesOf(reply.setEncoding('utf8'))) {
        const line: Line = JSON.parse(text);
        if (line.kind === 'fault') throw new LogidxError(line.fault.code, line.fault);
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

/** Node's `readline` also breaks at U+2028, which JSON may hold. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unended = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = unended + lines[0];
    unended = lines.pop() as string;
    yield* lines;
  }
  if (unended !== '') yield unended;
}
