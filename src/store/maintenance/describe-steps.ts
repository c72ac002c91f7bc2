/** Formats what maintenance did, or would do. */

import { groupBy } from '../../base/group-by.js';
import { formatBytes, plural } from '../../base/text.js';
import { totalOf } from '../../bucket/bucket.js';
import type { MaintenanceStep } from './steps.js';

const VERBS: Readonly<Record<MaintenanceStep['action'], readonly [done: string, planned: string]>> = {
  merge: ['Merged', 'Would merge'],
  upgrade: ['Upgraded', 'Would upgrade'],
  delete: ['Deleted', 'Would delete'],
  warm: ['Thawed', 'Would thaw'],
  cold: ['Moved to cold', 'Would move to cold'],
  frozen: ['Froze', 'Would freeze'],
  remote: ['Offloaded', 'Would offload'],
};

/** A line for each kind of step in each index. */
export function describeSteps(steps: readonly MaintenanceStep[], isPlan = false): string[] {
  const kindOf = ({ action, index, reason }: MaintenanceStep): string => `${action} ${index} ${reason}`;
  return [...groupBy(steps, kindOf).values()].map((alike) => {
    const [{ action, index, reason }] = alike;
    const buckets = alike.flatMap((step) => step.buckets);
    const size = `${plural(totalOf(buckets, 'events'), 'event')}, ${formatBytes(totalOf(buckets, 'rawBytes'))}`;
    return `${VERBS[action][Number(isPlan)]} ${plural(buckets.length, 'bucket')} of index ${index} (${size})${reason ? `, for ${reason}` : ''}.`;
  });
}
