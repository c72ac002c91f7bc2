/** What the commonest Windows events are called, since XML has only their ids. The Security log's are its own openings. */

type Descriptions = Readonly<Record<string, string>>;

const SECURITY: Descriptions = {
  1100: 'The event logging service has shut down',
  1102: 'The audit log was cleared',
  4616: 'The system time was changed',
  4624: 'An account was successfully logged on',
  4625: 'An account failed to log on',
  4627: 'Group membership information',
  4634: 'An account was logged off',
  4647: 'User initiated logoff',
  4648: 'A logon was attempted using explicit credentials',
  4656: 'A handle to an object was requested',
  4657: 'A registry value was modified',
  4661: 'A handle to an object was requested',
  4662: 'An operation was performed on an object',
  4663: 'An attempt was made to access an object',
  4670: 'Permissions on an object were changed',
  4672: 'Special privileges assigned to new logon',
  4673: 'A privileged service was called',
  4688: 'A new process has been created',
  4689: 'A process has exited',
  4697: 'A service was installed in the system',
  4698: 'A scheduled task was created',
  4699: 'A scheduled task was deleted',
  4700: 'A scheduled task was enabled',
  4701: 'A scheduled task was disabled',
  4702: 'A scheduled task was updated',
  4703: 'A token right was adjusted',
  4719: 'System audit policy was changed',
  4720: 'A user account was created',
  4722: 'A user account was enabled',
  4723: "An attempt was made to change an account's password",
  4724: "An attempt was made to reset an account's password",
  4725: 'A user account was disabled',
  4726: 'A user account was deleted',
  4727: 'A security-enabled global group was created',
  4728: 'A member was added to a security-enabled global group',
  4729: 'A member was removed from a security-enabled global group',
  4730: 'A security-enabled global group was deleted',
  4731: 'A security-enabled local group was created',
  4732: 'A member was added to a security-enabled local group',
  4733: 'A member was removed from a security-enabled local group',
  4734: 'A security-enabled local group was deleted',
  4735: 'A security-enabled local group was changed',
  4737: 'A security-enabled global group was changed',
  4738: 'A user account was changed',
  4739: 'Domain Policy was changed',
  4740: 'A user account was locked out',
  4741: 'A computer account was created',
  4742: 'A computer account was changed',
  4743: 'A computer account was deleted',
  4756: 'A member was added to a security-enabled universal group',
  4757: 'A member was removed from a security-enabled universal group',
  4767: 'A user account was unlocked',
  4768: 'A Kerberos authentication ticket (TGT) was requested',
  4769: 'A Kerberos service ticket was requested',
  4771: 'Kerberos pre-authentication failed',
  4776: 'The computer attempted to validate the credentials for an account',
  4781: 'The name of an account was changed',
  4794: 'An attempt was made to set the Directory Services Restore Mode administrator password',
  4798: "A user's local group membership was enumerated",
  4799: 'A security-enabled local group membership was enumerated',
  4876: 'Certificate Services backup started',
  4886: 'Certificate Services received a certificate request',
  4887: 'Certificate Services approved a certificate request and issued a certificate',
  4946: 'A change has been made to Windows Firewall exception list. A rule was added',
  4947: 'A change has been made to Windows Firewall exception list. A rule was modified',
  4948: 'A change has been made to Windows Firewall exception list. A rule was deleted',
  5136: 'A directory service object was modified',
  5137: 'A directory service object was created',
  5140: 'A network share object was accessed',
  5141: 'A directory service object was deleted',
  5145: 'A network share object was checked to see whether client can be granted desired access',
  5156: 'The Windows Filtering Platform has allowed a connection',
  5157: 'The Windows Filtering Platform has blocked a connection',
};

const SYSTEM: Descriptions = {
  104: 'The log file was cleared',
  7036: 'A service changed its state',
  7040: 'The start type of a service was changed',
  7045: 'A service was installed in the system',
};

const POWERSHELL: Descriptions = { 4103: 'Executing Pipeline', 4104: 'Execute a Remote Command' };

const SYSMON: Descriptions = {
  1: 'Process creation',
  2: 'A process changed a file creation time',
  3: 'Network connection',
  4: 'Sysmon service state changed',
  5: 'Process terminated',
  6: 'Driver loaded',
  7: 'Image loaded',
  8: 'CreateRemoteThread',
  9: 'RawAccessRead',
  10: 'ProcessAccess',
  11: 'FileCreate',
  12: 'RegistryEvent (Object create and delete)',
  13: 'RegistryEvent (Value Set)',
  14: 'RegistryEvent (Key and Value Rename)',
  15: 'FileCreateStreamHash',
  16: 'ServiceConfigurationChange',
  17: 'PipeEvent (Pipe Created)',
  18: 'PipeEvent (Pipe Connected)',
  19: 'WmiEvent (WmiEventFilter activity detected)',
  20: 'WmiEvent (WmiEventConsumer activity detected)',
  21: 'WmiEvent (WmiEventConsumerToFilter activity detected)',
  22: 'DNSEvent (DNS query)',
  23: 'FileDelete (File Delete archived)',
  24: 'ClipboardChange (New content in the clipboard)',
  25: 'ProcessTampering (Process image change)',
  26: 'FileDeleteDetected (File Delete logged)',
  27: 'FileBlockExecutable',
  28: 'FileBlockShredding',
  29: 'FileExecutableDetected',
};

const BY_CHANNEL: ReadonlyMap<string, Descriptions> = new Map([
  ['Security', SECURITY],
  ['System', SYSTEM],
  ['Microsoft-Windows-PowerShell/Operational', POWERSHELL],
  ['Microsoft-Windows-Sysmon/Operational', SYSMON],
  ['Linux-Sysmon/Operational', SYSMON],
]);

export function descriptionOf(channel: string, id: string): string | undefined {
  return /^\d+$/.test(id) ? BY_CHANNEL.get(channel)?.[id] : undefined;
}

/** Each description, with the ids by which the index finds it. */
export function idsByDescription(): Record<string, string[]> {
  const ids: Record<string, string[]> = {};
  for (const descriptions of new Set(BY_CHANNEL.values()))
    for (const [id, text] of Object.entries(descriptions)) ids[text] = [...(ids[text] ?? []), id];
  return ids;
}
