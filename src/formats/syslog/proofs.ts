/** The fields of a syslog line that come from a few of its columns. They hold only for the usual header. */

import type { Skeleton } from '../../event/skeleton.js';
import { MESSAGE, PID, SYSLOG } from '../../event/skeleton-codes.js';
import type { Proof } from '../proof.js';
import { grammar } from './grammar.js';

const isUsual = (probe: string): boolean => grammar().usual.test(probe);

export function syslogProofs({ grammar, holes }: Skeleton, name: string): Proof[] {
  if (grammar !== SYSLOG || holes[0].sampleTime === undefined) return [];
  const hasPid = holes.some(({ role }) => role === PID);
  const isInHeader = name === 'process' || (name === 'pid' && hasPid);
  const decides = (role: number): boolean => (role === PID ? name === 'pid' : role !== MESSAGE || !isInHeader);
  return [{ holes: [...holes.keys()].filter((i) => i > 0 && decides(holes[i].role)), holds: isUsual }];
}
