/** Formats what maintenance did, or would do. */

import { formatBytes, plural } from '../../base/text.js';
import type { MaintenanceStep } from './maintain.js';

const VERBS: Readonly<Record<MaintenanceStep['action'], readonly [done: string, planned: string]>> = {
  merge: ['Merged', 'Would merge'],
  delete: ['Deleted', 'Would delete'],
  warm: ['Thawed', 'Would thaw'],
  cold: ['Moved to cold', 'Would move to cold'],
  frozen: ['Froze', 'Would freeze'],
  remote: ['Offloaded', 'Would offload'],
};

/** A line for each kind of step in each index. */
export function describeSteps(steps: readonly MaintenanceStep[], isPlan = false): string[] {
  const kindOf = ({ action, index, reason }: MaintenanceStep): string => `${action} ${index} ${reason}`;
  return [...new Map(steps.map((step) => [kindOf(step), step]))].map(([kind, { action, index, reason }]) => {
    const buckets = steps.filter((step) => kindOf(step) === kind).flatMap((step) => step.buckets);
    const sum = (name: 'events' | 'rawBytes'): number => buckets.reduce((total, bucket) => total + bucket[name], 0);
    const size = `${plural(sum('events'), 'event')}, ${formatBytes(sum('rawBytes'))}`;
    return `${VERBS[action][Number(isPlan)]} ${plural(buckets.length, 'bucket')} of index ${index} (${size})${reason ? `, for ${reason}` : ''}.`;
  });
}
