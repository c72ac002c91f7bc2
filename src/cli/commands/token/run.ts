/** `token`: adds, lists and revokes tokens. */

import type { Store } from '../../../index.js';
import { type Grant, lookupsOf } from '../../../server/auth/grant.js';
import { addToken, readTokens, revokeToken } from '../../../server/auth/token-file.js';
import type { ListFormat } from '../../flags.js';
import { printList } from '../../output/list.js';
import { printLines, say } from '../../output/streams.js';

export async function runAdd({ folder }: Store, grant: Grant): Promise<void> {
  await printLines([await addToken(folder, grant)]);
  say(`That is the token "${grant.name}", for the server of ${folder.path}. It is not shown again.`);
}

export async function runList({ folder }: Store, format: ListFormat): Promise<void> {
  folder.mustExist();
  const tokens = readTokens(folder).map(({ hash: _hash, ...shown }) => shown);
  if (tokens.length === 0) return say('There are no tokens. Add one with "logidx token add NAME --can search".');
  await printList(tokens, format, [
    { title: 'name', cell: ({ name }) => name },
    { title: 'can', cell: ({ can }) => can },
    { title: 'indexes', cell: ({ indexes }) => indexes?.join(', ') ?? '*' },
    {
      title: 'lookups',
      cell: (token) => (token.can === 'ingest' ? '-' : (lookupsOf(token)?.join(', ') ?? '*') || '-'),
    },
    { title: 'created', cell: ({ created }) => created },
  ]);
}

export async function runRevoke({ folder }: Store, name: string): Promise<void> {
  await revokeToken(folder, name);
  say(`The token "${name}" is revoked.`);
}
