/**
 * The rendered message of a Windows event: a sentence, and then lines such as `Account Name:\t\tbob`, or Sysmon's
 * `Image: C:\x.exe`. A value runs to the end of its line. A JSON or CSV export has the message as a text of its own.
 */

import type { Format } from '../format.js';
import { isLevelKey } from '../level/names.js';
import { LazyValues, type NamedValues } from '../named-values.js';
import { addHashes, addLogon, LOGON_EVENTS, windowsFields } from './common.js';

/** `heading` is the line, such as `Subject:`, under which the pair is indented. */
export type Pair = readonly [key: string, value: string, heading?: string];

/** A pattern for a key: a few words, in any language. */
export const KEY = String.raw`[A-Za-z\xc0-\uffff][\w()/.\xc0-\uffff-]{0,40}(?: [\w()/.\xc0-\uffff-]{1,40}){0,7}`;
/** A program can put any line in a message, so a message cannot give the fields that say what happened. */
const RESERVED = /^(?:Event ?ID|EventCode|user|src|src_port|action)$/;
/** PowerShell logs a script as it is, and its lines are no fields. */
const SCRIPT = /^Creating Scriptblock text \(\d+ of \d+\):/;

let pairLine: RegExp | undefined;

function pairsInLines(message: string): Pair[] {
  pairLine ??= new RegExp(String.raw`^[ \t]*(${KEY}) ?:(?:[ \t]|$)`);
  const pairs: Pair[] = [];
  let key: string | undefined;
  let heading: string | undefined;
  for (const line of message.split(/\r?\n/)) {
    const match = pairLine.exec(line);
    // A list, such as of privileges, goes on in lines that are indented further.
    key = match ? match[1] : /^ *\t\t+\S/.test(line) ? key : undefined;
    const value = line.slice(match?.[0].length).trim();
    if (!/^ *\t/.test(line)) heading = value === '' ? key : undefined;
    if (key) pairs.push([key, value, heading]);
  }
  return pairs;
}

/** Adds a message's fields below those that `values` has. */
export function addMessage(values: NamedValues, message: string, split = pairsInLines): void {
  const pairs = SCRIPT.test(message) ? scriptPairs(message, split) : split(message);
  values.addBelow(pairs.filter(([key]) => !RESERVED.test(key) && !isLevelKey(key)));
  for (const [key, value, heading] of pairs) if (heading) values.addUnlisted(`${heading} ${key}`, value);
  // An event's header has a `User` too, which hides the message's.
  values.addUnlisted('Message_User', pairs.find(([key]) => key === 'User')?.[1] ?? '');
  addHashes(values);
  const logon = [...LOGON_EVENTS.values()].find(({ opening }) => message.startsWith(opening));
  if (!logon) return;
  const named = (...keys: string[]): string[] => pairs.filter(([key]) => keys.includes(key)).map(([, value]) => value);
  // A visitor chooses the names of the account and the workstation, which come before the address.
  const user = named('Account Name', 'Logon Account')[logon.hasSubject ? 1 : 0];
  const address = named('Source Network Address', 'Client Address').at(-1);
  addLogon(values, logon, user, address, named('Source Port', 'Client Port').at(-1));
}

function scriptPairs(message: string, split: (text: string) => Pair[]): Pair[] {
  const found = message.lastIndexOf('ScriptBlock ID:');
  const end = /\s/.test(message.charAt(found - 1)) ? found : message.length;
  return [['ScriptBlockText', message.slice(message.indexOf(':') + 1, end).trim()], ...split(message.slice(end))];
}

class MessageLayer extends LazyValues {
  constructor(private readonly text: string) {
    super();
  }

  protected read(values: NamedValues): void {
    addMessage(values, this.text);
  }
}

/** Other logs' lines soon have a digit, a colon or a bracket. */
const SENTENCE = String.raw`[^\d\r\n=:[{"]{4,300}`;
const SYSMON = String.raw`:\r?\n(?:RuleName|UtcTime): `;
const PARAGRAPH = String.raw`:?(?:\r?\n){2}[^\r\n:]{2,60}:(?:\t|  | ?\r?\n\t[^\r\n:]{2,60}:(?:\t|  ))`;
const OPENING = String.raw`Creating Scriptblock text \(\d|${SENTENCE}(?:${SYSMON}|${PARAGRAPH})`;

export const windowsMessage: Format = {
  name: 'windows_message',
  opening: { letter: OPENING },
  parse: (text) => (opens(text) ? new MessageLayer(text) : undefined),
  ...windowsFields('ScriptBlockText'),
};

let opening: RegExp | undefined;

function opens(text: string): boolean {
  opening ??= new RegExp(`^(?:${OPENING})`);
  return opening.test(text);
}
