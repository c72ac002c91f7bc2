/** The fields of a syslog line that come from a few of its columns. They hold only for the usual header. */

import type { Skeleton } from '../../event/skeleton.js';
import { MESSAGE, PID, SYSLOG } from '../../event/skeleton-codes.js';
import type { ProbeProof, Proof } from '../proof.js';
import { grammar } from './grammar.js';

/** The grammar vouches for the start of the message, so only the host and the program can make a header unusual. */
function usualTest(): ProbeProof['holds'] {
  let last: { host: string; program: string; isUsual: boolean } | undefined;
  return (probe, [host, program]) => {
    if (last?.host !== host || last.program !== program) last = { host, program, isUsual: grammar().usual.test(probe) };
    return last.isUsual;
  };
}

export function syslogProofs({ grammar, holes }: Skeleton, name: string): Proof[] {
  if (grammar !== SYSLOG || holes[0].sampleTime === undefined) return [];
  const hasPid = holes.some(({ role }) => role === PID);
  const isInHeader = name === 'process' || (name === 'pid' && hasPid);
  const decides = (role: number): boolean => (role === PID ? name === 'pid' : role !== MESSAGE || !isInHeader);
  return [{ holes: [...holes.keys()].filter((i) => i > 0 && decides(holes[i].role)), holds: usualTest() }];
}
