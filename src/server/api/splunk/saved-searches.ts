/** Splunk's `saved/searches`: the searches under `[searches]` in logidx.toml, which can be read and dispatched. */

import { readConfig } from '../../../config/config.js';
import { quote } from '../../../match/cursor.js';
import { HttpError } from '../../http-error.js';
import type { Call } from './call.js';
import { type Collection, noSuchMember } from './collection.js';
import { Params } from './params.js';

/** The parameters of a job that a dispatch takes, by their names there. */
const JOB_PARAMETERS = {
  'dispatch.earliest_time': 'earliest_time',
  'dispatch.latest_time': 'latest_time',
  'dispatch.time_format': 'time_format',
  'dispatch.max_count': 'max_count',
  'dispatch.max_time': 'max_time',
};
const TOKEN_NAME = /^[\w.-]+$/;

export const SAVED_SEARCHES: Collection = {
  path: 'saved/searches',
  right: 'search',
  actions: ['dispatch'],
  remedy: "Edit [searches] in the store's logidx.toml.",
  members: (_caller, { store }) =>
    [...readConfig(store).searches]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, search]) => ({
        name,
        content: {
          search,
          description: '',
          disabled: false,
          is_scheduled: false,
          is_visible: true,
          cron_schedule: '',
          'dispatch.earliest_time': '',
          'dispatch.latest_time': '',
        },
      })),
};

/** The parameters of the job that runs a saved search. Each `args.NAME` fills in the search's `$NAME$`. */
export function dispatchParams(name: string, { params, services }: Call): Params {
  if (!readConfig(services.store).searches.has(name)) throw noSuchMember(SAVED_SEARCHES, name);
  for (const refused of ['dispatch.now', 'dispatch.index_earliest', 'dispatch.index_latest'])
    params.refuse(refused, 'Give dispatch.earliest_time and dispatch.latest_time as absolute times.');
  const values = params.withPrefix('args.').map(([token, value]) => {
    if (!TOKEN_NAME.test(token)) throw new HttpError(400, 'Invalid args.', 'Use letters, digits, ".", "-" and "_".');
    return ` ${token}=${quote(value)}`;
  });
  const job = new URLSearchParams({ search: `| savedsearch ${quote(name)}${values.join('')}` });
  for (const [given, own] of Object.entries(JOB_PARAMETERS)) job.set(own, params.text(given) ?? '');
  return new Params(job);
}
