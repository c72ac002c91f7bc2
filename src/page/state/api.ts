/**
 * `Searcher.ask`, from a browser.
 *
 * Invariant: the server is told to refuse any write, unless a request has `mayWrite`. So a search that came from a link
 * writes nothing, however it hides the command.
 */

import { type ErrorBody, LogidxError } from '../../base/errors.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from '../../search/browse/requests.js';
import { ASK_PATH, type Line, linesOf } from '../../wire/search.js';

export interface PageAskOptions<Answer> extends AskOptions<Answer> {
  readonly mayWrite?: boolean;
}

export const REFUSED_TOKEN: ErrorBody = {
  code: 'BAD_OPTION',
  message: 'The server does not accept this token.',
  remedy: 'It may be mistyped or revoked. "logidx token add NAME --can search" makes a new one.',
};

export class Api {
  constructor(
    private readonly token: string,
    private readonly onRefused?: () => void,
  ) {}

  /** Throws unless the reply is whole. */
  async ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    { signal, tz, onPart, mayWrite }: PageAskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    let problem = 'The server cannot be reached.';
    try {
      // The path is relative, so that a proxy may put the server under a prefix.
      const reply = await fetch(`.${ASK_PATH}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${this.token}` },
        body: JSON.stringify({ name, request, tz, isReadOnly: !mayWrite }),
        signal,
      });
      if (reply.status === 401) {
        this.onRefused?.();
        throw new LogidxError(REFUSED_TOKEN.code, REFUSED_TOKEN);
      }
      problem = reply.ok
        ? 'The connection to the server broke before the answer was whole.'
        : `The request failed with HTTP ${reply.status}.`;
      for await (const text of linesOf(textsOf(reply))) {
        const line: Line = JSON.parse(text);
        if (line.kind === 'fault') throw new LogidxError(line.fault.code, line.fault);
        if (line.kind === 'part') onPart?.(line.value as AnswerOf<Name>);
        if (line.kind === 'answer') return line.value as AnswerOf<Name>;
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof LogidxError) throw error;
    }
    throw new LogidxError('INCOMPLETE', { message: problem, remedy: 'Check that it is running, and search again.' });
  }
}

/** Safari cannot iterate a stream. */
async function* textsOf({ body }: Response): AsyncGenerator<string> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

export function failureOf(error: unknown): ErrorBody {
  if (error instanceof LogidxError) return error;
  return { code: 'INCOMPLETE', message: `Internal error: ${error}`, remedy: 'This is a bug in logidx.' };
}
