/** The entry point of a thread that parses large request bodies, in any registered protocol. */

import { serve } from '../../base/threads/rpc.js';
import { HttpError } from '../http-error.js';
import type { ParseReply, ParserThread } from '../intake/parser-pool.js';
import { HTTP_PROTOCOLS } from './registry.js';

const parsers = Object.fromEntries(HTTP_PROTOCOLS.map(({ name, parse }) => [name, parse]));

const parse: ParserThread['parse'] = ({ name, body, input }) => {
  try {
    return parsers[name](body, input);
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { batches: [], httpError: { status: error.status, message: error.message, remedy: error.remedy } };
  }
};

serve({ parse }, ({ batches }: ParseReply) => [
  ...new Set(batches.flatMap(({ text, events }) => [text.buffer, events.buffer] as ArrayBuffer[])),
]);
