/** Adds, lists and revokes tokens. */

import { join } from 'node:path';
import { LogidxError } from '../base/errors.js';
import type { Store } from '../index.js';
import { statOrNothing } from '../ingest/walk.js';
import { addToken, type Grant, readTokens, revokeToken } from '../server/auth/token-file.js';
import { STORE_MARKER, type StoreFolder } from '../store/store-folder.js';
import type { ListFormat } from './flags.js';
import { printList } from './output/list.js';
import { printLines, say } from './output/streams.js';

export async function runAdd({ folder }: Store, grant: Grant): Promise<void> {
  mustOwn(folder);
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
    { title: 'created', cell: ({ created }) => created },
  ]);
}

export async function runRevoke({ folder }: Store, name: string): Promise<void> {
  mustOwn(folder);
  await revokeToken(folder, name);
  say(`The token "${name}" is revoked.`);
}

/** The tokens' file is private to whoever wrote it last, so a change under plain sudo would lock the server out. */
function mustOwn({ path }: StoreFolder): void {
  const owner = statOrNothing(join(path, STORE_MARKER))?.uid;
  if (owner === undefined || !process.geteuid || owner === process.geteuid()) return;
  throw new LogidxError('BAD_OPTION', {
    message: `The store at ${path} belongs to another user, whose server could not read what you would write.`,
    remedy: `Run the command as that user: put "sudo -u '#${owner}'" before it.`,
  });
}
