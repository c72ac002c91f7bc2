/** Words what a search could not read, and what to do about it. */

import { LogidxError } from '../../base/errors.js';
import { plural, shellWord } from '../../base/text.js';
import type { Bucket } from '../../bucket/bucket.js';
import { locateStore } from '../../store/store-folder.js';
import { DistantStore } from '../distant-store.js';
import { FROZEN_LOSS, STALE_LOSS } from '../funnel.js';
import type { SearchOptions } from '../options.js';
import type { Session } from '../session.js';

export function incompleteness(session: Session, query: string, options: SearchOptions): LogidxError | undefined {
  const { losses, frozen, reports } = session.funnel;
  if (losses.size === 0) return undefined;
  const [first, ...others] = [...losses].filter((loss) => loss !== FROZEN_LOSS);
  const causes: string[] = [];
  const remedies: string[] = [];
  if (first !== undefined) {
    causes.push(first, ...(others.length > 0 ? [`${plural(others.length, 'more place')} could not be read.`] : []));
    remedies.push(remedyFor(first, reports.find(({ reason }) => reason === first)?.stored.bucket));
  }
  if (losses.has(FROZEN_LOSS)) {
    causes.push(`${frozen.length > 0 ? plural(frozen.length, 'frozen bucket') : 'Frozen buckets'} may hold this.`);
    const command = options.scan
      ? thawCommand(session, '*', { ...options, termsPath: undefined })
      : thawCommand(session, query, options);
    const where = session.store instanceof DistantStore ? " on the server's store" : '';
    remedies.push(`To restore ${frozen.length === 1 ? 'it' : 'them'}, run${where}: ${command}`);
  }
  return new LogidxError('INCOMPLETE', {
    message: `The answer is incomplete: ${causes.join(' ')}`,
    remedy: remedies.join('\n'),
  });
}

function remedyFor(loss: string, bucket: Bucket | undefined): string {
  if (loss.startsWith(STALE_LOSS)) return 'Search again when "logidx cluster status" shows no problem.';
  if (loss.includes('InvalidObjectState')) return 'Restore it with "aws s3api restore-object", and search again.';
  if (bucket?.state === 'cold' || bucket?.state === 'frozen')
    return 'If its disk or archive is away, bring it back. If it is there, try again, and then run "logidx fsck".';
  if (bucket?.state !== 'remote')
    return 'Search again, in case the bucket was only being replaced. If not, run "logidx fsck".';
  const check = 'Check the network and the AWS_* settings, and search again.';
  return bucket.inCluster
    ? check
    : `${check} If the buckets are attached, attach them again; if damaged, run "logidx fsck".`;
}

function thawCommand({ store }: Session, query: string, options: SearchOptions): string {
  const { earliest, latest, tz, termsPath, oldestFirst } = options;
  const data = store instanceof DistantStore || store.path === locateStore(undefined) ? undefined : store.path;
  const flags = Object.entries({ data, earliest, latest, tz, 'terms-from': termsPath }).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${shellWord(value instanceof Date ? value.toISOString() : value)}`,
  );
  if (oldestFirst) flags.push('--oldest-first');
  return ['logidx thaw', ...flags, ...(query.startsWith('-') ? ['--'] : []), shellWord(query)].join(' ');
}
