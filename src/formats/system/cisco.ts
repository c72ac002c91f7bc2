/**
 * The messages of Cisco's firewalls, routers and switches. The digit in the tag is a syslog severity.
 *
 *   000123: *Mar 14 09:26:53.589 UTC: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down
 *   Mar 14 2026 09:26:53 moat : %ASA-4-106023: Deny tcp src outside:192.0.2.1/4000 dst inside:10.0.0.4/23
 */

import { foldCase } from '../../terms/tokenizer.js';
import type { Spelling } from '../format.js';
import { keysOf, type Level, SCALES } from '../level/names.js';
import { actionWords, END, FAILURE, IP, START, SUCCESS } from '../patterns.js';
import { NO_PRIORITY_IN } from '../syslog/layer.js';
import { declare, type Rule } from './declaration.js';

/** An address or a name, with the interface before it and the port after it: `inside:10.0.0.4/23`. */
function endpoint(side: 'src' | 'dest'): string {
  const address = String.raw`(?<${side}>${IP}|(?<=[:/])[A-Za-z][\w.-]*(?=[/(]\d))`;
  return (
    String.raw`(?:(?<${side}_interface>[\w.-]+|NP Identity Ifc) ?[:/])??` +
    String.raw`${address}(?:[/(](?<${side}_port>\d+)${END})?`
  );
}

function addressRules(): Rule[] {
  const [src, dest] = [endpoint('src'), endpoint('dest')];
  const isOfTraffic = `(?=.*?${START}(?:TCP|UDP|ICMP|GRE|tcp|udp|icmp|Den(?:y|ied)|Login|connection|session|packet))`;
  return [
    // The firewall names the outer end first, whichever end opened the connection.
    `Built outbound .*? for ${dest}.*? to ${src}`,
    `Built outbound .*? faddr ${dest}.*? laddr ${src}`,
    `.*? faddr ${src}.*? laddr ${dest}`,
    String.raw`\w+ \w+ \w+ translation from ${src}`,
    `.*?Src ?IP: (?<src>${IP}), Dst ?IP: (?<dest>${IP})` +
      String.raw`(?:, Src ?Port: (?<src_port>\d+), Dst ?Port: (?<dest_port>\d+)${END})?`,
    `(?=.* -> ).*? ${src}.*? -> ${dest}`,
    `${isOfTraffic}.*? (?:src|from|for) ${src}.*? (?:dst|to|dest) ${dest}`,
    String.raw`.*\[Source: (?<src>${IP})\](?: \[localport: (?<dest_port>\d+)\])?`,
    `DAP: .*, Addr (?<src>${IP})`,
    `(?<src>${IP}) Accessed URL (?<dest>${IP})`,
    `.*${START}IP(?: address)?(?: =|:)? <?(?<src>${IP})`,
    String.raw`.* on '?vty\d+'? ?\((?<src>${IP})\)`,
    `(?=.*(?:[Uu]ser|SSH|[Ll]ogin|SNMP)).*? (?:from|from host|client) '?${src}`,
  ];
}

function userRules(): Rule[] {
  return [
    String.raw`.*?\[user: (?<user>.*?)\] `,
    'DAP: User (?<user>[^,]+), Addr ',
    '.*? user = +(?<user>.*?)(?: :|$)',
    `.*?${START}(?:Username = |Uname: |User: ?(?! |No Auth|Not Found))(?<user>[^,]*?)(?:,| logged|$)`,
    `.*?${START}[Uu]ser [<"'](?<user>[^>"']*)[>"']`,
    String.raw`.*? by (?<user>\S+) on (?:vty|con)`,
    String.raw`.*? for (?:illegal )?user (?<user>[^\s,(]+)`,
    String.raw`(?:Built|Teardown|Deny|access-list) .*?\([\w.-]+\\+(?<user>[^,)]+)`,
  ];
}

function actionRules(): Rule[] {
  const login = (outcomes: string): string => `.*?(?:Login|[Aa]uthentication:?) (?:${outcomes})${END}`;
  return [
    [login('failed|denied|[Rr]ejected|failure'), FAILURE],
    [login('Success|[Ss]uccessful|permitted|succeeded'), SUCCESS],
    [`User '.*' authentication for SSH.* Failed${END}`, FAILURE],
    [`User '.*' authentication for SSH.* Succeeded${END}`, SUCCESS],
    '.*?AccessControlRuleAction: (?<action>[^,]+)',
    `(?<action>Built|Teardown|Deny|Denied|Dropping)${END}`,
    `.*? (?<action>denied|permitted|est-allowed|discarded)${END}`,
  ];
}

/** A digit alone would match much of a log of JSON or pairs, so there it counts only beside a common facility. */
const COMMON_FACILITIES = 'asa ftd fwsm pix sys link lineproto sec ssh ospf bgp dual ethport spantree'.split(' ');

function spellings(level: Level): Spelling[] {
  const digits = keysOf(SCALES.syslogSeverity, level);
  return [
    { anyOf: digits, notIn: NO_PRIORITY_IN },
    { anyOf: digits, beside: COMMON_FACILITIES },
  ];
}

const TAG = '%[A-Z]';
const CLOCK = '[*.]?(?:\\d{4} )?[A-Z][a-z]{2} [ \\d]?\\d \\d';
const AFTER_HOST = `(?: ?:)? (?:${TAG}|${CLOCK}|\\d+: |[A-Z]{2}/\\d)`;

export const cisco = declare({
  name: 'cisco',
  programs: /^(?:%[A-Z].*|\d+)$/,
  opening: {
    sign: `${TAG}|[*.][A-Za-z]|:(?: |${CLOCK}|${TAG})|<\\d+>`,
    digit: `\\d+: |${CLOCK}|[\\d:.dhwy]+${AFTER_HOST}`,
    letter: `${CLOCK}|[A-Z]{2}/\\d|[\\w.-]+${AFTER_HOST}`,
    isoTime: `${TAG}|: |[\\w.-]+${AFTER_HOST}`,
    dateAndTime: `[.\\d]*(?:\\sLocal\\d\\.|: ${TAG}| [\\w.-]+${AFTER_HOST})`,
  },
  fields:
    'facility severity mnemonic message_id action protocol user bytes command ' +
    'src src_port src_interface dest dest_port dest_interface',
  derivedFields: actionWords(
    ['success', 'successful', 'permitted', 'succeeded'],
    ['failed', 'denied', 'rejected', 'failure'],
  ),
  spellings,
  grammar: () => ({
    // Sequence numbers, hosts, clocks and processes may come before the tag, but words of a sentence may not.
    header:
      String.raw`(?:[^%"=\n]{0,200}(?:%\$ [\w-]+ %\$)?[\s:>](?<! [a-z]+ [a-z]+:? ))?` +
      String.raw`%(?<facility>[A-Z][A-Z\d_]*(?:-[A-Z][A-Z\d_]*){0,3})(?:-[a-z]*)?-(?<severity>[0-7])-` +
      String.raw`(?:(?<message_id>\d{6,7})|(?<mnemonic>\w[\w-]*))(?: ?: {0,4}| |$)`,
    rules: [
      addressRules(),
      userRules(),
      actionRules(),
      [`.*?(?<=^|[ "])(?<protocol>TCP|UDP|ICMP|GRE|SCTP|tcp|udp|icmp(?:v?6)?|gre|esp)(?=[ ,"]|$)`],
      [String.raw`Teardown .* bytes (?<bytes>\d+)${END}`],
      ['User:.*? logged command:(?<command>.*)', `User '.*? executed (?:the )?'(?<command>.*)'`],
    ],
    level(field, sourcetype) {
      const isFindable =
        !NO_PRIORITY_IN.includes(foldCase(sourcetype)) ||
        foldCase(field('facility') ?? '')
          .split(/[_-]/)
          .some((word) => COMMON_FACILITIES.includes(word));
      return isFindable ? SCALES.syslogSeverity.get(field('severity') ?? '') : undefined;
    },
  }),
});
