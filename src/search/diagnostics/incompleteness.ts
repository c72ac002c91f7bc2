/** Turns a search's partial failures into an error that says what could not be read, and what to do about it. */

import type { ErrorBody } from '../../base/errors.js';
import { plural, shellWord } from '../../base/text.js';
import type { Bucket } from '../../bucket/bucket.js';
import { locateStore } from '../../store/store-folder.js';
import type { SearchRequest } from '../api.js';
import type { FailureKind } from '../funnel.js';
import type { QueryContext } from '../query-context.js';

const CHECK_S3 = 'Check the network and the AWS_* settings, and search again.';

export function incompleteness({ funnel, store }: QueryContext, request: SearchRequest): ErrorBody | undefined {
  const lacking = request.isAlert ? store.missingLookup : undefined;
  if (funnel.failures.size === 0)
    return lacking && { code: 'INCOMPLETE', message: lacking.message, remedy: lacking.remedy };
  const { frozen } = funnel;
  const [first, ...others] = [...funnel.failures].filter(([, kind]) => kind !== 'frozen');
  const causes: string[] = [];
  const remedies: string[] = [];
  if (first) {
    const [message, kind] = first;
    causes.push(message, ...(others.length > 0 ? [`${plural(others.length, 'more place')} could not be read.`] : []));
    const bucket = funnel.reports.find(({ reason }) => reason === message)?.stored.bucket;
    remedies.push(!bucket && store.peers && kind === 'unreadable' ? CHECK_S3 : remedyFor(kind, bucket));
  }
  if ([...funnel.failures.values()].includes('frozen')) {
    causes.push(`${frozen.length > 0 ? plural(frozen.length, 'frozen bucket') : 'Frozen buckets'} may hold this.`);
    // A scan reads every bucket, whatever its query.
    const command = thawCommand(store.path, request.scan ? { ...request, query: '*', termsPath: undefined } : request);
    const where = request.client ? " on the server's store" : '';
    remedies.push(`To restore ${frozen.length === 1 ? 'it' : 'them'}, run${where}: ${command}`);
  }
  return { code: 'INCOMPLETE', message: `The answer is incomplete: ${causes.join(' ')}`, remedy: remedies.join('\n') };
}

function remedyFor(kind: FailureKind, bucket: Bucket | undefined): string {
  if (kind === 'stale') return 'Search again when "logidx cluster status" shows no problem.';
  if (kind === 'archived') return 'Restore it with "aws s3api restore-object", and search again.';
  if (bucket?.state === 'cold' || bucket?.state === 'frozen')
    return 'If its disk or archive is away, bring it back. If it is there, try again, and then run "logidx fsck".';
  if (bucket?.state !== 'remote')
    return 'Search again, in case the bucket was only being replaced. If not, run "logidx fsck".';
  return bucket.inCluster
    ? CHECK_S3
    : `${CHECK_S3} If the buckets are attached, attach them again; if damaged, run "logidx fsck".`;
}

function thawCommand(storePath: string, request: SearchRequest): string {
  const { query, earliest, latest, tz, termsPath, oldestFirst, client } = request;
  const data = client || storePath === locateStore(undefined) ? undefined : storePath;
  const flags = Object.entries({ data, earliest, latest, tz, 'terms-from': termsPath }).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${shellWord(value instanceof Date ? value.toISOString() : value)}`,
  );
  if (oldestFirst) flags.push('--oldest-first');
  return ['logidx thaw', ...flags, ...(query.startsWith('-') ? ['--'] : []), shellWord(query)].join(' ');
}
