/** The headers that the nodes' requests and replies share. */

import { type MsgHdrs, headers as newHeaders } from '@nats-io/transport-node';

export const STATUS_HEADER = 'Logidx-Status';

export function headerOf(name: string, value: string): MsgHdrs {
  const headers = newHeaders();
  headers.set(name, value);
  return headers;
}
