/** The logs of AWS's load balancers, CDN, S3 and VPC flows, with the field names of its manuals. AWS adds fields at the end. */

import { type Getter, portOf, withoutPort } from '../positional/fields.js';
import { positional } from '../positional/format.js';
import { BRACKETED_TIME, COUNT, refererDomain, STATUS, UNESCAPED } from './shapes.js';

const TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]+Z?`;
const ISO = '%Y-%m-%d%{gap}%{clock}%{zone}';
const ALB_TYPE = '(?:https?|h2|grpcs?|wss?)';
const SECONDS = String.raw`-1|\d+\.\d+`;
const FLOW = String.raw`2 (?:\d{12}|unknown) eni-`;

const words = (text: string): string[] => text.split(' ').map((word) => ` ${word}`);

function endpoint(name: string): Record<string, Getter> {
  return {
    [`${name}_ip`]: (line) => withoutPort(line.value(name)),
    [`${name}_port`]: (line) => portOf(line.value(name)),
  };
}

const CLIENT: Record<string, Getter> = { ...endpoint('client'), clientip: (line) => withoutPort(line.value('client')) };

/** The part that the application and the classic load balancer share, but for the name of the server behind them. */
function balancer(server: string) {
  const steps = ['request', server, 'response'].map((step) => `${step}_processing_time`);
  return {
    exchange:
      `$time $elb $client $${server} ${steps.map((step) => `\${${step}:seconds}`).join(' ')} ` +
      `\${elb_status_code:status} \${${server}_status_code:status} $received_bytes $sent_bytes `,
    shapes: { type: ALB_TYPE, time: TIME, seconds: SECONDS, status: STATUS, request: UNESCAPED, user_agent: AGENT },
    aliases: { status: 'elb_status_code', bytes: 'sent_bytes', useragent: 'user_agent' },
    derived: { ...CLIENT, ...endpoint(server) },
    latency: { of: steps, unit: 's' },
  } as const;
}

/** A quote in a user agent may be unescaped, so the agent ends only before a cipher and a protocol. */
const AGENT = String.raw`[^\n]*?(?=" (?:- -|\S+ (?:TLS|SSL)v\S+)(?!\S)|"\s*$)`;
/** A TCP listener has no request. */
const REQUEST = ['"- - - "', '"$request"$_end'];
const END = String.raw`(?= "|\s*$)`;

const application = balancer('target');

export const alb = positional({
  ...application,
  name: 'aws_alb',
  opening: { letter: String.raw`${ALB_TYPE} \d{4}-` },
  // A line has the time of its request too, further on.
  lines: { timestamp: { pattern: /^/, place: { reading: ISO, anchor: { kind: 'column', number: 1 } } } },
  template: [`$type ${application.exchange}`, REQUEST],
  optional: words(
    '"$user_agent" $ssl_cipher $ssl_protocol $target_group_arn "$trace_id" "$domain_name" "$chosen_cert_arn" ' +
      '$matched_rule_priority $request_creation_time "$actions_executed" "$redirect_url" "$error_reason" ' +
      '"$target_port_list" "$target_status_code_list" "$classification" "$classification_reason" $conn_trace_id',
  ),
  shapes: { ...application.shapes, _end: END },
});

const classic = balancer('backend');

export const elb = positional({
  ...classic,
  name: 'aws_elb',
  opening: { isoTime: String.raw`[\w-]+ [\da-f.:[\]]+ [\da-f.:[\]-]+ (?:${SECONDS}) ` },
  lines: {},
  template: [classic.exchange, REQUEST],
  optional: words('"$user_agent" $ssl_cipher $ssl_protocol'),
  shapes: { ...classic.shapes, _end: END },
});

export const nlb = positional({
  name: 'aws_nlb',
  opening: { letter: String.raw`tls \d\.\d \d` },
  lines: { timestamp: { pattern: /^/, place: { reading: ISO, anchor: { kind: 'column', number: 2 } }, isUtc: true } },
  template:
    '$type $version $time $elb $listener $client $destination $connection_time $tls_handshake_time $received_bytes $sent_bytes',
  optional: words(
    '$incoming_tls_alert $chosen_cert_arn $chosen_cert_serial $tls_cipher $tls_protocol_version $tls_named_group ' +
      '$domain_name $alpn_fe_protocol $alpn_be_protocol $alpn_client_preference_list $tls_connection_creation_time',
  ),
  shapes: { type: 'tls', version: String.raw`\d\.\d`, time: TIME, connection_time: COUNT },
  aliases: { bytes: 'sent_bytes' },
  derived: { ...CLIENT, ...endpoint('destination') },
  latency: { of: ['connection_time'], unit: 'ms' },
});

const OWNER = String.raw`[\da-f]{64} [^ ]+ \[\d`;

export const s3 = positional({
  name: 'aws_s3',
  opening: { digit: OWNER, letter: OWNER },
  lines: { timestamp: BRACKETED_TIME },
  template: [
    '$bucket_owner $bucket [$time] $remote_ip $requester $request_id $operation $key ',
    ['"$request" ', '- '],
    '$http_status $error_code $bytes_sent $object_size $total_time $turn_around_time',
  ],
  optional: [
    [' "$referer"$_space', ' -'],
    [' "$user_agent"$_version', ' -'],
    ...words(
      '$version_id $host_id $signature_version $cipher_suite $authentication_type $host_header $tls_version ' +
        '$access_point_arn $acl_required',
    ),
  ],
  shapes: {
    bucket_owner: String.raw`[\da-f]{64}`,
    time: String.raw`\d[^\]\n]{18,40}`,
    request: UNESCAPED,
    http_status: STATUS,
    bytes_sent: COUNT,
    referer: UNESCAPED,
    _space: '(?= ["-])',
    user_agent: UNESCAPED,
    _version: String.raw`(?= (?:-|null|[\w.+/]{20,64})(?!\S)|\s*$)`,
  },
  aliases: {
    clientip: 'remote_ip',
    user: 'requester',
    status: 'http_status',
    bytes: 'bytes_sent',
    useragent: 'user_agent',
  },
  derived: { referer_domain: refererDomain('referer') },
  latency: { of: ['total_time'], unit: 'ms' },
});

const EDGE = String.raw`[A-Z]{3}\d[\w-]*`;
const cells = (text: string): string[] => text.split(' ').map((name) => `\t\${${name}:cell}`);

/** CloudFront's standard log without its `#Fields` line, as a sender delivers it. */
export const cloudFront = positional({
  name: 'aws_cloudfront',
  opening: { dateAndTime: String.raw`\t${EDGE}\t\d+\t` },
  lines: { timestamp: { pattern: /^/, place: { reading: ISO, anchor: { kind: 'column', number: 0 } }, isUtc: true } },
  template: [
    '$date\t$time\t$x_edge_location',
    ...cells('sc_bytes c_ip cs_method cs_Host cs_uri_stem sc_status cs_Referer cs_User_Agent cs_uri_query'),
  ],
  optional: cells(
    'cs_Cookie x_edge_result_type x_edge_request_id x_host_header cs_protocol cs_bytes time_taken x_forwarded_for ' +
      'ssl_protocol ssl_cipher x_edge_response_result_type cs_protocol_version fle_status fle_encrypted_fields c_port ' +
      'time_to_first_byte x_edge_detailed_result_type sc_content_type sc_content_len sc_range_start sc_range_end',
  ),
  shapes: {
    date: String.raw`\d{4}-\d\d-\d\d`,
    time: String.raw`\d\d:\d\d:\d\d`,
    x_edge_location: EDGE,
    cell: String.raw`\S+`,
  },
  aliases: {
    clientip: 'c_ip',
    status: 'sc_status',
    bytes: 'sc_bytes',
    method: 'cs_method',
    uri_path: 'cs_uri_stem',
    uri_query: 'cs_uri_query',
    useragent: 'cs_User_Agent',
    referer: 'cs_Referer',
  },
  latency: { of: ['time_taken'], unit: 's' },
});

/** The default layout, with no header, as CloudWatch Logs delivers it. */
export const vpcFlow = positional({
  name: 'aws_vpc_flow',
  opening: { digit: FLOW },
  lines: {
    header: /^version account-id /,
    timestamp: { pattern: /^/, place: { reading: '%s', anchor: { kind: 'column', number: 10 } } },
  },
  template:
    '$version $account_id $interface_id $srcaddr $dstaddr $srcport $dstport $protocol $packets $bytes $start $end $action $log_status',
  shapes: {
    version: '2',
    account_id: String.raw`\d{12}|unknown`,
    interface_id: String.raw`eni-\w+`,
    action: 'ACCEPT|REJECT|-',
  },
  aliases: { src: 'srcaddr', src_port: 'srcport', dest: 'dstaddr', dest_port: 'dstport' },
});
