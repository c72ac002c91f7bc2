/** The packet and session logs of firewalls: netfilter, pfSense and OPNsense, Palo Alto and Check Point. */

import { unescapeQuotes } from '../layer.js';
import { BSD_TIME, END, START, UPTIME } from '../patterns.js';
import { alias, declare, type PairSink } from './declaration.js';
import { levelOfSeverity, severitySpelling } from './severities.js';

const FLOW = 'action protocol src src_port dest dest_port';
const VERDICT = 'DROP(?:PED)?|REJECT|ACCEPT|DEN(?:Y|IED)|BLOCK|[Dd]rop(?:ped)?|[Rr]eject|[Aa]ccept|[Dd]enied';

/** The logs of iptables, nftables, UFW and firewalld. A rule's prefix may name its action. */
export const netfilter = declare({
  name: 'iptables',
  programs: /^(?:kernel|ulogd)$/,
  opening: { sign: `${UPTIME}.{0,130}IN=|\\[UFW `, letter: 'IN=' },
  fields: `${FLOW} log_prefix`,
  grammar: () => ({
    header: String.raw`(?:${UPTIME})?(?=.{0,130}IN=\S{0,20} OUT=)`,
    rules: [
      [
        String.raw`.*? SRC=(?<src>\S+) DST=(?<dest>\S+)` +
          String.raw`(?:.*? PROTO=(?<protocol>\S+)(?: SPT=(?<src_port>\S+) DPT=(?<dest_port>\S+))?)?`,
      ],
      [String.raw`(?!IN=)(?<log_prefix>.*?\S) ?${START}IN=`],
      [
        String.raw`\[UFW (?<action>[A-Z ]+)\]`,
        `(?:(?!IN=).)*?(?:${START}|(?<=_))(?<action>${VERDICT})(?:${END}|(?=_))`,
      ],
    ],
  }),
});

/** Gives each cell the name at its position. A dash names none. */
function nameCells(cells: readonly string[], names: string, sink: PairSink): void {
  for (const [i, name] of names.split(' ').entries()) if (name !== '-') sink(name, cells[i]);
}

const FILTERLOG = 'rule - - tracker interface reason action direction ip_version';
const FILTERLOG_IP: Readonly<Record<string, string>> = {
  4: 'tos - ttl - - - - protocol length src dest',
  6: '- - ttl protocol - length src dest',
};

function filterlogCells(body: string, sink: PairSink): void {
  const cells = body.split('\n', 1)[0].split(',', 30);
  const hasPorts = /^(?:tcp|udp)$/i.test(cells[cells[8] === '4' ? 16 : 12]);
  const ports = hasPorts ? ' src_port dest_port - tcp_flags' : '';
  nameCells(cells, `${FILTERLOG} ${FILTERLOG_IP[cells[8]]}${ports}`, sink);
}

const FILTERLOG_OPENING = '\\d+,\\d*,[\\w/.-]*,\\w*,[\\w.-]+,[\\w()-]+,\\w+,\\w+,[46],';

export const filterlog = declare({
  name: 'filterlog',
  opening: { digit: FILTERLOG_OPENING },
  fields: `${FLOW} rule tracker interface reason direction ip_version tos ttl length tcp_flags`,
  grammar: () => ({ header: `(?=${FILTERLOG_OPENING})`, pairs: filterlogCells }),
});

const PAN_HEADER = '- receive_time serial type subtype - time_generated';
const PAN_SESSION =
  'src dest natsrc natdst rule srcuser dstuser app vsys src_zone dest_zone inbound_if outbound_if - - sessionid ' +
  'repeatcnt src_port dest_port natsport natdport - protocol action';
const PAN_END = '- - - - - - - - session_end_reason - - - - - device_name';
const PAN_REQUEST = '- - - - - contenttype - - - - useragent - - referer - - - - - - - - - device_name - - - method';
/** Later versions only add cells at the end. */
const PAN_CELLS: Readonly<Record<string, string>> = {
  TRAFFIC: `${PAN_SESSION} bytes bytes_sent bytes_received packets - elapsed category ${PAN_END}`,
  THREAT: `${PAN_SESSION} misc threatid category severity direction ${PAN_REQUEST}`,
  SYSTEM: 'vsys eventid object - - module severity description',
  CONFIG: 'src vsys cmd admin client result path',
};
const PAN_CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))(?:,|$)/gy;

function panCells(body: string, sink: PairSink): void {
  const cells: string[] = [];
  for (const [, quoted, bare] of body.slice(0, 65536).matchAll(PAN_CELL))
    if (cells.push(bare ?? quoted.replaceAll('""', '"')) >= 64) break;
  if (body.length > 65536) cells.pop();
  nameCells(cells, `${PAN_HEADER} ${PAN_CELLS[cells[3]] ?? '-'}`, sink);
}

const PAN_OPENING = '\\d{0,2},\\d{4}[/-]\\d\\d[/-]\\d\\d[ T]';

export const panos = declare({
  name: 'panos',
  opening: { digit: PAN_OPENING, sign: PAN_OPENING, letter: `${BSD_TIME} (?:\\S+ )?${PAN_OPENING}` },
  fields: `user ${PAN_HEADER} ${Object.values(PAN_CELLS).join(' ')}`.replaceAll(' -', ''),
  spellings: (level) => ['threat', 'system'].map((type) => severitySpelling(level, type, false)),
  grammar: () => ({
    header: String.raw`(?:${BSD_TIME} (?:\S+ )??)?(?=${PAN_OPENING}[^,]{8,24},[\w-]*,[A-Z-]+,)`,
    pairs: panCells,
    derived: { user: alias('srcuser', 'admin') },
    level: (field) => levelOfSeverity(field('severity')?.match(/^[a-z]+$/i)?.[0]),
  }),
});

const CHECK_POINT_PAIR = /(?<=^|; )([\w.-]+):"([^"\\]*(?:\\.[^"\\]*)*)"/g;

/** Log Exporter's syslog format: `[action:"Drop"; src:"192.0.2.1"; ]`. */
export const checkPoint = declare({
  name: 'checkpoint',
  opening: { sign: '(?:- )?\\[\\w+:"', digit: '1 \\d{4}-\\S+ \\S+ CheckPoint ' },
  fields: 'user src_port dest dest_port protocol',
  grammar: () => ({
    header: String.raw`(?:1 \S+ \S+ CheckPoint \S+ )?(?:- )?\[(?=\w+:"[^"]*"; )`,
    pairs(body, sink) {
      for (const [, key, value] of body.matchAll(CHECK_POINT_PAIR))
        sink(key, unescapeQuotes(value.replaceAll('\\]', ']')).trim());
    },
    derived: {
      user: alias('src_user_name', 'administrator'),
      src_port: alias('s_port'),
      dest: alias('dst'),
      dest_port: (field) => field('service')?.match(/^\d+$/)?.[0],
      protocol: alias('proto'),
    },
  }),
});
