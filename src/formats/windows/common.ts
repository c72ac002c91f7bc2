/** What a Windows event gives in every form in which it is exported: its level, its id and the facts of a logon. */

import type { Format, Spelling } from '../format.js';
import { keysOf, type Level, levelNamed, SCALES } from '../level/names.js';
import type { NamedValues } from '../named-values.js';
import { descriptionOf, idsByDescription } from './descriptions.js';

export const numberedLevel = (level: Level, beside: string): Spelling => ({
  anyOf: keysOf(SCALES.windows, level),
  beside,
});

/** The classic event types include `Success Audit` and `Failure Audit`. */
export function levelOfType(type = ''): Level | undefined {
  return (
    levelNamed(type) ??
    (/^(?:(?:success|failure) ?audit|audit[ _](?:success|failure))$/i.test(type) ? 'info' : undefined)
  );
}

export const auditSpellings = (level: Level): Spelling[] => [
  { anyOf: level === 'info' ? ['audit', 'successaudit', 'failureaudit'] : [] },
];

interface LogonEvent {
  /** How the English message starts, for an export that has the id elsewhere. */
  readonly opening: string;
  readonly action?: 'success' | 'failure';
  /** Whether the message names the account that reports the logon, before the one that logs on. */
  readonly hasSubject?: boolean;
}

/** The events of the Security log whose target account is the one that logs on or off. */
export const LOGON_EVENTS: ReadonlyMap<string, LogonEvent> = new Map<string, LogonEvent>([
  ['4624', { opening: 'An account was successfully logged on', action: 'success', hasSubject: true }],
  ['4625', { opening: 'An account failed to log on', action: 'failure', hasSubject: true }],
  ['4634', { opening: 'An account was logged off' }],
  ['4647', { opening: 'User initiated logoff' }],
  ['4768', { opening: 'A Kerberos authentication ticket (TGT) was requested' }],
  ['4769', { opening: 'A Kerberos service ticket was requested' }],
  ['4771', { opening: 'Kerberos pre-authentication failed', action: 'failure' }],
  ['4776', { opening: 'The computer attempted to validate the credentials for an account' }],
]);

const COMMON_FIELDS = ['EventID', 'EventCode', 'EventDescription', 'Message_User', 'user', 'src', 'src_port', 'action'];

/** The parts of a definition that every form shares. `others` are the further names that its text does not spell. */
export function windowsFields(...others: string[]): Pick<Format, 'gives' | 'derivedFields'> {
  return { gives: (name) => COMMON_FIELDS.includes(name) || others.includes(name), derivedFields: DERIVED_FIELDS };
}

const DERIVED_FIELDS: Format['derivedFields'] = new Map([
  ['EventDescription', idsByDescription()],
  ['action', { success: ['4624', 'successfully logged on'], failure: ['4625', '4771', 'failed'] }],
]);

export function addEventId(values: NamedValues, id: string | undefined): void {
  if (!id) return;
  for (const name of ['EventID', 'EventCode']) values.put(name, [id]);
  const [channel] = ['Channel', 'LogName', 'Log_Name'].flatMap((name) => values.list(name));
  values.addUnlisted('EventDescription', descriptionOf(channel, id) ?? '');
}

/** Windows writes a dash for a value that it lacks, and an IPv4 address as IPv6 in Kerberos events. */
export function addLogon(
  values: NamedValues,
  { action }: LogonEvent,
  user?: string,
  address?: string,
  port?: string,
): void {
  const src = address?.replace(/^::ffff:(?=\d+\.)/i, '');
  for (const [name, value] of Object.entries({ user, src, src_port: port === '0' ? undefined : port, action }))
    if (value && value !== '-') values.put(name, [value]);
}

/** Sysmon writes a file's hashes as one value: `MD5=...,SHA256=...`. */
export function addHashes(values: NamedValues): void {
  const hashes = values.list('Hashes')[0] ?? values.list('Hash')[0] ?? '';
  for (const [, name, hash] of hashes.matchAll(/(?:^|,)(MD5|SHA1|SHA256|IMPHASH)=(\w+)/g)) values.put(name, [hash]);
}
