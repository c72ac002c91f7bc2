/** Searches in the style of published detections, on logs that were ingested with no set-up. */

import { describe, expect, test } from 'vitest';
import { builtInTables } from '../../../src/knowledge/built-in-tables.js';
import { memoryStore, storeOf } from '../../support/memory-store.js';
import { collect, scratch } from '../../support/scratch.js';
import { LOGS } from './logs.js';

/** Each row's values, joined by spaces. `--scan` must give the same. */
async function rowsOf(store, query) {
  const [rows, scanned] = await Promise.all([false, true].map((scan) => collect(store.search(query, { scan }))));
  expect(scanned, 'with --scan').toEqual(rows);
  return rows.map((row) => Object.values(row).join(' '));
}

async function ingested(files = LOGS, options = {}) {
  const store = memoryStore();
  await store.ingest(scratch(files), { tz: 'UTC', ...options });
  return store;
}

let store;
const everything = async () => {
  store ??= await ingested();
  return store;
};

// The clause, the fields to group by, and the rows.
// biome-ignore format: a table
const SEARCHES = {
  CloudTrail: [
    ['sourcetype=aws:cloudtrail eventName=ConsoleLogin action=failure', 'user_name src_ip aws_account_id reason', 'ann 192.0.2.10 111122223333 No match'],
    ['sourcetype=aws:cloudtrail errorCode=success', 'signature action user', 'ConsoleLogin failure ann', 'ConsoleLogin success root', 'CreateAccessKey created deploy', 'ListBuckets read ann'],
    ['sourcetype=aws:cloudtrail errorCode!=success user_type=IAMUser', 'command status dest vendor_region user_agent', 'DeleteTrail failure cloudtrail.amazonaws.com eu-west-1 cli/2'],
    ['tag=cloud tag=account change_type=AAA region=*', 'object object_category vendor_product', 'otto user AWS CloudTrail'],
    ['sourcetype=aws:cloudwatchlogs:vpcflow transport=tcp', 'src_ip dest_ip dest_port duration', '192.0.2.11 10.0.0.7 3389 60'],
    ['sourcetype=aws:securityhub:finding severity=high', 'signature dest', 'Open bucket arn:b'],
  ],
  Windows: [
    ['eventtype=wineventlog_security EventCode=4625', 'dest user src_ip status signature', 'desk7 wren 192.0.2.20 failure An account failed to log on', 'desk8 wren 192.0.2.22 failure An account failed to log on'],
    ['source=XmlWinEventLog:Security Logon_Type=2', 'src app action', 'desk7 win:local success'],
    ['source=WinEventLog:Security signature_id=4768', 'src_ip action Error_Code', '192.0.2.21 failure 0x6'],
    ['process_name=probe.exe parent_process_name=cmd.exe', 'user process process_id parent_process_id', 'ann probe -a 0x10 0x8'],
    ['tag=account tag=windows', 'action src_user user object_category', 'created ann intern user', 'deleted ann temp user', 'modified ann S-1-5-21-9 group'],
    ['Group_Name=Administrators', 'EventCode', '4732'],
    ['name="*account was deleted"', 'Logon_ID', '0x77'],
    ['eventtype=wineventlog_system EventCode=7045', 'dest service_name start_mode', 'desk7 Helper manual'],
    ['source="XmlWinEventLog:Microsoft-Windows-PowerShell/Operational" ScriptBlockText=*secret*', 'dest user_id signature_id', 'desk7 S-1-5-18 4104'],
  ],
  Sysmon: [
    ['source=XmlWinEventLog:Microsoft-Windows-Sysmon/Operational EventCode=1', 'dest user process_name vendor_product', 'desk7 wren probe.exe Microsoft Sysmon', 'desk8 otto whoami.exe Microsoft Sysmon'],
    ['tag=process parent_process_name=word.exe', 'process signature', 'probe -b Process creation'],
    ['tag=network dest_port=4444', 'src dest transport direction process_name', '10.0.0.7 198.51.100.9 tcp outbound probe.exe'],
    ['process_name=lsass.exe granted_access=0x1010', 'parent_process_name', 'probe.exe'],
    ['tag=filesystem action=created', 'file_name process_name os', 'job tee Linux', 'note.ps1 probe.exe Microsoft Windows'],
    ['tag=registry registry_value_data=0x00000000', 'registry_key_name registry_value_name registry_value_type action', String.raw`HKLM\Software\Shop Guard REG_DWORD modified`],
    ['eventtype=ms-sysmon-dns query=*.example', 'src answer answer_count', 'desk7 198.51.100.9 2', 'desk7 edge.example 2'],
    ['sourcetype=sysmon:linux NOT tag=windows', 'EventCode process_name', '1 nc', '11 tee'],
    ['source=Syslog:Linux-Sysmon/Operational user=root', 'parent_process_name dest', 'sh desk7'],
  ],
  'Microsoft 365': [
    ['sourcetype=o365:management:activity record_type=AzureActiveDirectoryStsLogon', 'user src_ip user_agent reason', 'ann@shop.example 192.0.2.30 Oak/1 BadPassword'],
    ['sourcetype=o365:management:activity ForwardingSmtpAddress=*', 'src object action status vendor_account', '2001:db8::7 otto modified success org-1'],
    ['src_ip=192.0.2.30 tag=change', 'signature action vendor_product', 'New-InboxRule created Microsoft Office 365 Exchange'],
    ['sourcetype=o365:reporting:messagetrace', 'src_user recipient_domain action', 'ann@shop.example far.example delivered'],
  ],
  'Entra ID and Azure': [
    ['sourcetype=azure:monitor:aad tag=authentication', 'action user src_ip app', 'failure otto@shop.example 192.0.2.31 Portal', 'success otto@shop.example 192.0.2.31 Portal'],
    ['sourcetype=azure:aad:signin', 'action user src', 'failure otto@shop.example 192.0.2.32'],
    ['eventtype=azure_aad_audit status=success', 'action src_user user object', 'created ann@shop.example ann@shop.example Sync', 'modified ann@shop.example otto@shop.example otto@shop.example'],
    ['sourcetype=mscs:azure:audit action=deleted', 'user object status', 'ann@shop.example keys1 success'],
  ],
  'Okta and Google Workspace': [
    ['eventtype=okta_log tag=authentication', 'action user app src_ip', 'failure wren@shop.example Okta 192.0.2.40', 'success wren@shop.example Wiki 192.0.2.40'],
    ['sourcetype=OktaIM2:log tag=account', 'action src_user user', 'created wren@shop.example intern@shop.example'],
    ['sourcetype=gws:reports:login', 'action user src', 'failure ann@shop.example 192.0.2.41'],
  ],
  Kubernetes: [
    ['sourcetype=kube:apiserver:audit object_category=secrets', 'action status user src_ip object', 'deleted success builder 192.0.2.50 db', 'read failure builder 192.0.2.50 db'],
  ],
  Zeek: [
    ['eventtype=zeek_conn', 'src_ip dest_port transport action', '192.0.2.60 23 tcp blocked', '192.0.2.60 443 tcp allowed', '192.0.2.61 445 tcp allowed'],
    ['sourcetype=bro* bytes>0 tag=communicate', 'id.orig_h bytes bytes_out', '192.0.2.60 1000 100', '192.0.2.61 11 5'],
    ['sourcetype=bro_dns', 'query record_type answer', 'far.example A 198.51.100.8', 'far.example A 198.51.100.9'],
    ['sourcetype=zeek:dns:json', 'query record_type answer', 'near.example TXT v=1'],
    ['sourcetype=zeek:http tag=web', 'http_method url_domain url status http_user_agent bytes_out', 'POST far.example /up 200 Oak/1 500'],
    ['sourcetype=bro:ssl:json tag=ssl', 'ssl_server_name dest', 'far.example 10.0.0.5'],
    ['sourcetype=bro:files:json', 'file_name file_hash src', 'setup.exe 0a1b 10.0.0.5'],
  ],
  'web logs': [
    ['tag=web status>=400', 'src http_method url status', '192.0.2.70 POST /admin/run 500', '192.0.2.71 GET /owa/x.aspx?a=1 404', '192.0.2.72 GET https://shop.example:443/cart 502', '192.0.2.73 GET http://far.example/a 403'],
    ['sourcetype=ms:iis:auto', 'dest dest_port http_user_agent url_length', '10.0.0.8 443 Oak/1 15'],
    ['sourcetype=aws:elb:accesslogs', 'bytes_in bytes_out', '34 366'],
    ['tag=proxy', 'dest', '10.0.0.4', 'far.example'],
    // The query of a URL cannot stand in for the client or the method.
    ['sourcetype=apache:access status=200', 'src http_method', '192.0.2.70 GET'],
  ],
  Linux: [
    ['sourcetype=linux_secure action=*', 'app action user src dest', 'gdm-password failure wren oak oak', 'sshd failure root 192.0.2.1 oak', 'sshd success ann 192.0.2.2 oak', 'su success ann oak oak', 'sudo failure otto oak oak'],
    ['sourcetype=linux_secure src_ip=*', 'src_ip', '192.0.2.1', '192.0.2.2'],
    ['tag=privileged command=/bin/sh', 'src_user', 'otto'],
    ['sourcetype=linux:audit process_name=insmod', 'dest process_path parent_process_id result', 'elm /usr/bin/kmod 4 success'],
    ['sourcetype=auditd file_name=shadow', 'file_path', '/etc/shadow'],
  ],
  'networks and services': [
    ['tag=firewall', 'src_ip dest_ip transport dest_port', '192.0.2.80 10.0.0.4 tcp 23', '192.0.2.81 10.0.0.4 udp 161', '192.0.2.82 10.0.0.4 tcp 443', '192.0.2.87 10.0.0.4 tcp 25'],
    ['sourcetype=pan:traffic', 'bytes_out bytes_in', '100 800'],
    ['sourcetype=pan:threat url=*', 'url src_ip', 'far.example/x 192.0.2.82'],
    ['sourcetype=cisco:asa', 'signature_id', '106023'],
    ['eventtype=cisco_ios', 'message_text', 'Configured from console by ann on vty0 (192.0.2.83)'],
    ['tag=ids tag=attack', 'signature severity src', 'Odd beacon medium 192.0.2.86', 'Odd probe high 192.0.2.84'],
    ['sourcetype=isc:bind:query tag=resolution', 'src_ip record_type', '192.0.2.85 TXT'],
    ['sourcetype=postfix_syslog tag=email', 'recipient recipient_domain', 'x@far.example far.example'],
    ['tag=database query=drop*', 'user', 'ann'],
    ['tag=process process_name IN (certutil.exe, curl)', 'dest process_name', 'mac3 curl', 'sensor-1 certutil.exe'],
  ],
};

describe.each(Object.entries(SEARCHES))('%s', (_family, searches) => {
  test.each(searches)('%s', async (clause, fields, ...rows) => {
    expect(await rowsOf(await everything(), `${clause} | stats count BY ${fields} | fields - count`)).toEqual(rows);
  });
});

test('one search finds the failed logins of every log', async () => {
  const query = 'tag=authentication action=failure | top limit=0 src | sort str(src) | fields src count';
  const hosts = [1, 10, 20, 21, 22, 3, 30, 31, 32, 40, 41, 61].map((host) => `192.0.2.${host} 1`);
  expect(await rowsOf(await everything(), query)).toEqual([...hosts, 'oak 2']);
});

test('an ordinary record gets no name, whatever keys it shares with the known logs', async () => {
  const query = 'ordinary | eval found=mvappend(eventtype, tag, user, action, signature, "none") | table found';
  expect(await rowsOf(await everything(), query)).toEqual(['none']);
});

test('the names are not listed among the fields of an event', async () => {
  const [event] = await collect((await everything()).search('eventName=ListBuckets'));
  expect(Object.keys(event).filter((name) => /^(?:src|user|action|errorCode|tag|eventtype)$/.test(name))).toEqual([]);
});

test.each([
  ['aws:cloudtrail', '{"eventName":"StopLogging","sourceIPAddress":"192.0.2.9"}'],
  ['bro:weird:json', '{"id.orig_h":"192.0.2.9"}'],
  ['xmlwineventlog', LOGS['windows.xml'].replaceAll('192.0.2.20', '192.0.2.9')],
  ['linux:audit', LOGS['audit.log'].replace('192.0.2.3', '192.0.2.9')],
  ['nginx:plus:access', LOGS['access.log'].replace('192.0.2.70', '192.0.2.9')],
])('a sender that names the source type %s gets its names', async (sourcetype, text) => {
  const store = await ingested({ 'sent.log': text }, { sourcetype });
  expect(await rowsOf(store, 'src_ip=192.0.2.9 | stats count')).toEqual(['1']);
});

test("an event's own field wins", async () => {
  const store = await storeOf([{ text: '{"sourceIPAddress":"192.0.2.9","src":"own"}', sourcetype: 'aws:cloudtrail' }]);
  expect(await rowsOf(store, '* | table src src_ip')).toEqual(['own 192.0.2.9']);
});

describe('every declaration', () => {
  const tables = Object.values(builtInTables());
  const rules = tables.flatMap(({ fields = [] }) => fields);
  const names = [...new Set(rules.flatMap((rule) => Object.keys({ ...rule.alias, ...rule.eval })))];

  test('leaves own fields alone', () => {
    expect(rules.filter(({ overwrite }) => overwrite !== false)).toEqual([]);
  });

  test('gives values that the index finds', async () => {
    const store = await everything();
    const quote = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;
    for (const name of [...names, 'eventtype', 'tag']) {
      const counts = await rowsOf(store, `* | eval value=mvdedup('${name}') | stats count BY value`);
      for (const [, value, count] of counts.slice(0, 2).map((row) => /^(.*) (\d+)$/s.exec(row))) {
        const [found] = await collect(store.search(`${name}=${quote(value)} | stats count`));
        expect(Number(found.count), `${name}=${value}`).toBeGreaterThanOrEqual(Number(count));
      }
    }
  });
});
