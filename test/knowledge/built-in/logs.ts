/** A small file of each kind of log that has built-in names. */

const TIME = '2026-03-14T09:00:01Z';
const json = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const lines = (...texts) => `${texts.join('\n')}\n`;
const syslog = (...texts) => lines(...texts.map((text) => `Mar 14 09:00:01 oak ${text}`));

const cloudTrail = (eventName, eventSource, userIdentity, more = {}) => ({
  eventVersion: '1.09',
  userIdentity,
  eventTime: TIME,
  eventSource: `${eventSource}.amazonaws.com`,
  eventName,
  awsRegion: 'eu-west-1',
  sourceIPAddress: '192.0.2.10',
  userAgent: 'cli/2',
  recipientAccountId: '111122223333',
  ...more,
});
const ANN = { type: 'IAMUser', arn: 'arn:aws:iam::111122223333:user/ann', userName: 'ann' };
const ROLE = { type: 'AssumedRole', sessionContext: { sessionIssuer: { userName: 'deploy' } } };

const xml = (provider, channel, id, data, keywords = '0x8020000000000000') =>
  `<Event><System><Provider Name='${provider}'/><EventID>${id}</EventID><Level>4</Level><Keywords>${keywords}</Keywords>` +
  `<TimeCreated SystemTime='${TIME}'/><EventRecordID>81</EventRecordID><Channel>${channel}</Channel>` +
  `<Computer>desk7</Computer><Security UserID='S-1-5-18'/></System><EventData>${Object.entries(data)
    .map(([name, value]) => `<Data Name='${name}'>${value}</Data>`)
    .join('')}</EventData></Event>`;
const security = (...rest) => xml('Microsoft-Windows-Security-Auditing', 'Security', ...rest);
const sysmon = (...rest) => xml('Microsoft-Windows-Sysmon', 'Microsoft-Windows-Sysmon/Operational', ...rest);
const linuxSysmon = (...rest) => xml('Linux-Sysmon', 'Linux-Sysmon/Operational', ...rest);
const FAILED = '0x8010000000000000';
const TOOL = String.raw`C:\tools\new\probe.exe`;

const classic = (log, id, keywords, message) =>
  `03/14/2026 09:00:01 AM\nLogName=${log}\nEventCode=${id}\nComputerName=desk8\nUser=NOT_TRANSLATED\nKeywords=${keywords}\nMessage=${message}`;

const office = (Operation, RecordType, Workload, more) => ({
  CreationTime: TIME,
  Operation,
  OrganizationId: 'org-1',
  RecordType,
  UserType: 0,
  Workload,
  UserId: 'ann@shop.example',
  ...more,
});

const signIn = (errorCode, ipAddress) => ({
  createdDateTime: TIME,
  userPrincipalName: 'otto@shop.example',
  appDisplayName: 'Portal',
  ipAddress,
  status: { errorCode },
});
const directoryChange = (activityDisplayName, target) => ({
  activityDateTime: TIME,
  activityDisplayName,
  result: 'success',
  initiatedBy: { user: { userPrincipalName: 'ann@shop.example', ipAddress: '192.0.2.33' } },
  targetResources: [target],
});
const eventHub = (category, operationName, properties) => ({
  time: TIME,
  operationName,
  category,
  tenantId: 'tenant-1',
  properties,
});

const okta = (eventType, result, target = null) => ({
  published: TIME,
  eventType,
  displayMessage: 'Something happened',
  actor: { type: 'User', alternateId: 'wren@shop.example' },
  client: { ipAddress: '192.0.2.40' },
  outcome: { result },
  target,
});

const kubernetes = (verb, code) => ({
  kind: 'Event',
  auditID: 'a-1',
  verb,
  user: { username: 'builder' },
  sourceIPs: ['192.0.2.50', '10.0.0.9'],
  objectRef: { resource: 'secrets', name: 'db' },
  responseStatus: { code },
  stageTimestamp: TIME,
});

const zeekTable = (columns, ...rows) =>
  lines(
    '#separator \\x09',
    ...[`#fields ts uid id.orig_h id.orig_p id.resp_h id.resp_p ${columns}`]
      .concat(rows.map((row) => `1773478801.000000 Cx1 192.0.2.60 4000 10.0.0.4 ${row}`))
      .map((line) => line.replaceAll(' ', '\t')),
  );
const zeek = (port, more) => ({
  ts: 1773478801.5,
  uid: 'Cx2',
  'id.orig_h': '192.0.2.61',
  'id.resp_h': '10.0.0.5',
  'id.resp_p': port,
  ...more,
});

const pan = (type, rest) =>
  `1,2026/03/14 09:00:01,007,${type},1,2026/03/14 09:00:01,192.0.2.82,10.0.0.4,,,edge,,,ssl,vsys1,out,in,e1,e2,,,7,1,4000,443,0,0,0x0,tcp,${rest}`;
const audit = (type, rest) => `type=${type} msg=audit(1773478801.200:901): ${rest}`;

// biome-ignore format: a table
export const LOGS = {
  'cloudtrail.json': json({ Records: [
    cloudTrail('ConsoleLogin', 'signin', ANN, { responseElements: { ConsoleLogin: 'Failure' }, errorMessage: 'No match' }),
    cloudTrail('ConsoleLogin', 'signin', { type: 'Root' }, { responseElements: { ConsoleLogin: 'Success' } }),
    cloudTrail('CreateAccessKey', 'iam', ROLE, { requestParameters: { userName: 'otto' } }),
    cloudTrail('DeleteTrail', 'cloudtrail', ANN, { errorCode: 'AccessDenied' }),
    cloudTrail('ListBuckets', 's3', ANN),
  ] }),
  'flow.log': lines('2 111122223333 eni-0a1b 192.0.2.11 10.0.0.7 49761 3389 6 20 4249 1773478801 1773478861 REJECT OK'),
  'findings.json': json({ ProductArn: 'arn:p', AwsAccountId: '111122223333', CreatedAt: TIME, Title: 'Open bucket', Severity: { Label: 'HIGH' }, Resources: [{ Id: 'arn:b' }] }),
  'windows.xml': lines(
    security(4625, { TargetUserName: 'wren', LogonType: 3, IpAddress: '192.0.2.20', IpPort: 4000 }, FAILED),
    security(4624, { TargetUserName: 'otto', LogonType: 2, IpAddress: '-', WorkstationName: '-' }),
    security(4768, { TargetUserName: 'ghost', Status: '0x6', IpAddress: '::ffff:192.0.2.21' }, FAILED),
    security(4688, { SubjectUserName: 'ann', TargetUserName: '-', NewProcessId: '0x10', ProcessId: '0x8', NewProcessName: TOOL, CommandLine: 'probe -a', ParentProcessName: String.raw`C:\Windows\cmd.exe` }),
    security(4726, { TargetUserName: 'temp', SubjectUserName: 'ann', SubjectLogonId: '0x77' }),
    security(4732, { MemberName: '-', MemberSid: 'S-1-5-21-9', TargetUserName: 'Administrators', SubjectUserName: 'ann' }),
    xml('Service Control Manager', 'System', 7045, { ServiceName: 'Helper', ImagePath: TOOL, StartType: 'demand start' }),
    xml('Microsoft-Windows-PowerShell', 'Microsoft-Windows-PowerShell/Operational', 4104, { ScriptBlockText: 'Get-Secret -All' }),
    xml('Shop', 'Application', 4625, { TargetUserName: 'nobody' }),
  ),
  'windows.txt': lines(
    classic('Security', 4625, 'Audit Failure', 'An account failed to log on.\n\nSubject:\n\tAccount Name:\t\t-\n\nAccount For Which Logon Failed:\n\tAccount Name:\t\twren\n\nNetwork Information:\n\tSource Network Address:\t192.0.2.22'),
    classic('Security', 4720, 'Audit Success', 'A user account was created.\n\nSubject:\n\tAccount Name:\t\tann\n\nNew Account:\n\tAccount Name:\t\tintern'),
    classic('Microsoft-Windows-Sysmon/Operational', 1, 'None', 'Process Create:\nRuleName: -\nImage: C:\\Windows\\whoami.exe\nUser: SHOP\\otto'),
  ),
  'sysmon.xml': lines(
    sysmon(1, { Image: TOOL, CommandLine: 'probe -b', User: 'SHOP\\wren', ParentImage: String.raw`C:\Office\word.exe` }),
    sysmon(3, { Image: TOOL, Protocol: 'tcp', Initiated: true, SourceIp: '10.0.0.7', DestinationIp: '198.51.100.9', DestinationHostname: '-', DestinationPort: 4444 }),
    sysmon(10, { SourceImage: TOOL, TargetImage: String.raw`C:\Windows\lsass.exe`, GrantedAccess: '0x1010' }),
    sysmon(11, { Image: TOOL, TargetFilename: String.raw`C:\temp\note.ps1` }),
    sysmon(13, { EventType: 'SetValue', Image: TOOL, TargetObject: String.raw`HKLM\Software\Shop\Guard`, Details: 'DWORD (0x00000000)' }),
    sysmon(22, { Image: TOOL, QueryName: 'far.example', QueryResults: 'type:  5 edge.example;::ffff:198.51.100.9;' }),
    linuxSysmon(11, { Image: '/usr/bin/tee', TargetFilename: '/etc/cron.d/job' }),
  ),
  'sysmon-linux.log': syslog(`sysmon: ${linuxSysmon(1, { Image: '/usr/bin/nc', CommandLine: 'nc -l 9', User: 'root', ParentImage: '/bin/sh' })}`),
  'office.json': json(
    office('UserLoginFailed', 15, 'AzureActiveDirectory', { ClientIP: '192.0.2.30', LogonError: 'BadPassword', ExtendedProperties: [{ Name: 'UserAgent', Value: 'Oak/1' }] }),
    office('Set-Mailbox', 1, 'Exchange', { ClientIP: '[2001:db8::7]:4000', ObjectId: 'otto', ResultStatus: 'True', Parameters: [{ Name: 'ForwardingSmtpAddress', Value: 'x@far.example' }] }),
    office('New-InboxRule', 1, 'Exchange', { ClientIP: '192.0.2.30:4000', ObjectId: 'rule' }),
    { Received: TIME, MessageTraceId: 't-1', SenderAddress: 'ann@shop.example', RecipientAddress: 'x@far.example', Status: 'Delivered' },
  ),
  'entra.json': json(
    eventHub('SignInLogs', 'Sign-in activity', signIn(50126, '192.0.2.31')),
    eventHub('NonInteractiveUserSignInLogs', 'Sign-in activity', signIn(0, '192.0.2.31')),
    eventHub('AuditLogs', 'Add member to role', directoryChange('Add member to role', { type: 'User', displayName: null, userPrincipalName: 'otto@shop.example' })),
    signIn(50053, '192.0.2.32'),
    directoryChange('Add application', { type: 'Application', displayName: 'Sync', userPrincipalName: null }),
    { eventTimestamp: TIME, eventDataId: 'e-1', caller: 'ann@shop.example', resourceUri: '/groups/g/vaults/keys1', operationName: { value: 'vaults/delete', localizedValue: 'Delete a vault' }, status: { value: 'Succeeded' } },
  ),
  'identity.json': json(
    okta('user.session.start', 'FAILURE'),
    okta('user.authentication.sso', 'SUCCESS', [{ type: 'AppInstance', displayName: 'Wiki', alternateId: 'wiki' }]),
    okta('user.lifecycle.create', 'SUCCESS', [{ type: 'User', displayName: 'Intern', alternateId: 'intern@shop.example' }]),
    { id: { time: TIME, uniqueQualifier: '7', applicationName: 'login' }, actor: { email: 'ann@shop.example' }, ipAddress: '192.0.2.41', events: [{ name: 'login_failure' }] },
  ),
  'kubernetes.json': json(kubernetes('get', 403), kubernetes('delete', 200)),
  'conn.log': zeekTable('proto service orig_bytes resp_bytes conn_state', '443 tcp ssl 100 900 SF', '23 tcp - - - REJ'),
  'dns.log': zeekTable('trans_id query qtype_name rcode_name answers', '53 7 far.example A NOERROR 198.51.100.9,198.51.100.8'),
  'http.log': zeekTable('trans_depth method host uri user_agent request_body_len response_body_len status_code', '80 1 POST far.example /up Oak/1 500 2 200'),
  'zeek.json': json(
    zeek(445, { proto: 'tcp', orig_bytes: 5, resp_bytes: 6, conn_state: 'SF' }),
    zeek(53, { trans_id: 8, query: 'near.example', qtype_name: 'TXT', answers: ['v=1'] }),
    zeek(443, { server_name: 'far.example', established: true }),
    zeek(22, { auth_success: false, auth_attempts: 3 }),
    { ts: 1773478801.5, fuid: 'F1', tx_hosts: ['10.0.0.5'], filename: 'setup.exe', seen_bytes: 9, md5: '0a1b' },
  ),
  'access.log': lines(
    '192.0.2.70 - - [14/Mar/2026:09:00:01 +0000] "POST /admin/run HTTP/1.1" 500 12 "-" "Oak/1"',
    '192.0.2.70 - - [14/Mar/2026:09:00:02 +0000] "GET /?src=10.9.9.9&http_method=PUT&tag=authentication HTTP/1.1" 200 30 "-" "Oak/1"',
  ),
  'iis.log': lines('#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port c-ip cs(User-Agent) sc-status', '2026-03-14 09:00:01 10.0.0.8 GET /owa/x.aspx a=1 443 192.0.2.71 Oak/1 404'),
  'balancer.log': lines(`https ${TIME} app/shop/1 192.0.2.72:4000 10.0.0.1:80 0.001 0.002 0.000 502 502 34 366 "GET https://shop.example:443/cart HTTP/1.1" "Oak/1" - -`),
  'squid.log': lines('1773478801.100 20 192.0.2.73 TCP_DENIED/403 350 GET http://far.example/a - HIER_NONE/- text/html'),
  'auth.log': syslog(
    'sshd[4]: Failed password for root from 192.0.2.1 port 4000 ssh2',
    'sshd[4]: Accepted publickey for ann from 192.0.2.2 port 4000 ssh2',
    'sudo:     otto : 3 incorrect password attempts ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh',
    'su[9]: Successful su for root by ann',
    'gdm-password[7]: pam_unix(gdm-password:auth): authentication failure; logname= uid=0 ruser= rhost=  user=wren',
    'cron[8]: job done action=failure',
  ),
  'audit.log': lines(
    audit('USER_LOGIN', `pid=4 uid=0 msg='op=login acct="root" exe="/usr/sbin/sshd" addr=192.0.2.3 res=failed'`),
    `node=elm ${audit('SYSCALL', 'syscall=59 success=yes ppid=4 pid=5 auid=1000 comm="insmod" exe="/usr/bin/kmod"')}`,
    audit('PATH', 'item=0 name="/etc/shadow" nametype=NORMAL'),
  ),
  'network.log': syslog(
    ': %ASA-4-106023: Deny tcp src outside:192.0.2.80/4000 dst inside:10.0.0.4/23 by access-group "in"',
    'kernel: [UFW BLOCK] IN=eth0 OUT= SRC=192.0.2.81 DST=10.0.0.4 LEN=40 TOS=0x00 PROTO=UDP SPT=4000 DPT=161',
    pan('TRAFFIC,end', 'allow,900,100,800,9'),
    pan('THREAT,url', 'alert,"far.example/x",(9999),news,low'),
    ': %SYS-5-CONFIG_I: Configured from console by ann on vty0 (192.0.2.83)',
    'snort[8]: [1:9000001:2] Odd probe [Priority: 1] {TCP} 192.0.2.84:4000 -> 10.0.0.4:443',
    'named[3]: client @0x1 192.0.2.85#4000 (far.example): query: far.example IN TXT + (10.0.0.2)',
    'postfix/smtp[6]: 4AB12C: to=<x@far.example>, relay=mx.far.example[198.51.100.4]:25, dsn=2.0.0, status=sent (ok)',
  ),
  'sensors.json': json(
    { timestamp: TIME, flow_id: 1, event_type: 'alert', src_ip: '192.0.2.86', dest_ip: '10.0.0.4', proto: 'TCP', alert: { action: 'allowed', signature: 'Odd beacon', severity: 2 } },
    { timestamp: TIME, EventType: 'ConnectionEvent', AC_RuleAction: 'Block', InitiatorIP: '192.0.2.87', ResponderIP: '10.0.0.4', ResponderPort: 25, Protocol: 'tcp' },
    { timestamp: TIME, event_simpleName: 'ProcessRollup2', aid: 'sensor-1', ImageFileName: String.raw`\Device\Disk1\certutil.exe`, ParentBaseFileName: 'cmd.exe' },
    { hostIdentifier: 'mac3', unixTime: 1773478801, columns: { pid: '5', path: '/usr/bin/curl', cmdline: 'curl far.example' } },
  ),
  'postgres.log': lines('2026-03-14 09:00:01.100 UTC [77] ann@shop LOG:  statement: DROP TABLE orders'),
  'shop.json': json({ time: TIME, eventName: 'ConsoleLogin', Operation: 'UserLoginFailed', verb: 'get', msg: 'an ordinary record' }),
};
