/** Splunk's apps and users, which clients ask for to check a connection. There is one app, and a token is a user. */

import type { Caller } from '../../auth/authenticator.js';
import { may } from '../../auth/grant.js';
import { APP, type Collection, type Member } from './collection.js';
import { SPLUNK_VERSION } from './replies.js';

const TOKEN_REMEDY = 'Use "logidx token" on the server.';

export const APPS: Collection = {
  path: 'apps/local',
  remedy: "Put an app's settings in the store's logidx.toml.",
  members: () => [
    {
      name: APP,
      content: { label: 'logidx', version: SPLUNK_VERSION, disabled: false, visible: true, configured: true },
    },
  ],
};

export const CURRENT_CONTEXT: Collection = {
  path: 'authentication/current-context',
  remedy: TOKEN_REMEDY,
  members: (caller) => [{ name: 'context', content: userOf(caller) }],
};

/** The JavaScript SDK reads the current context, and then the user that it names. A token sees only itself. */
export const USERS: Collection = {
  path: 'authentication/users',
  remedy: TOKEN_REMEDY,
  members: (caller) => [{ name: caller.name, content: userOf(caller) }],
};

function userOf(caller: Caller): Member['content'] {
  return {
    username: caller.name,
    realname: caller.name,
    email: '',
    defaultApp: APP,
    roles: [caller.can],
    // Splunk's names for the rights to search and to use `receivers/simple`.
    capabilities: [...(may(caller, 'search') ? ['search'] : []), ...(may(caller, 'ingest') ? ['edit_tcp'] : [])],
  };
}
