// Each function writes one event in the format of one program, and names the file that it goes to.

import { DAY, FIRST_DAY, HOUR } from './world.mjs';

const iso = (time) => new Date(time).toISOString();
const daily = (folder, name, time, ending = 'log') => `${folder}/${name}-${iso(time).slice(0, 10)}.${ending}`;

export function nginx(time, { address, browser }, request, status, bytes) {
  const timestamp = `${iso(time).slice(8, 10)}/Mar/2026:${iso(time).slice(11, 19)} +0000`;
  const text = `${address} - - [${timestamp}] "${request} HTTP/1.1" ${status} ${bytes} "-" "${browser}"`;
  return { time, file: daily('nginx', 'access', time), text };
}

export function shop(time, level, fields) {
  const pairs = Object.entries(fields).map(([key, value]) => `${key}=${/ /.test(value) ? `"${value}"` : value}`);
  return { time, file: daily('shop', 'shop', time), text: `${iso(time)} level=${level} ${pairs.join(' ')}` };
}

export function payments(time, level, fields) {
  const text = JSON.stringify({ time: iso(time), level, ...fields });
  return { time, file: daily('payments', 'payments', time, 'jsonl'), text };
}

/** The ledger's machine keeps Central European Time. */
export function ledger(time, level, logger, message, trace = []) {
  const timestamp = iso(time + HOUR).replace('Z', '+01:00');
  const text = [`${timestamp} ${level.padEnd(5)} com.example.ledger.${logger} - ${message}`, ...trace].join('\n');
  return { time, file: daily('ledger', 'ledger', time), text };
}

/** The log is rotated and compressed after the first week. */
export function auth(time, program, message) {
  const file = time < FIRST_DAY + 7 * DAY ? 'bastion/auth.log.1.gz' : 'bastion/auth.log';
  return { time, file, text: `${iso(time).replace('Z', '000+00:00')} bastion ${program}: ${message}` };
}

export const HEADERS = new Map([['deploys.csv', 'time,service,action,release,change']]);

export function deploy(time, service, action, release, change) {
  return { time, file: 'deploys.csv', text: `${iso(time).slice(0, 19)}Z,${service},${action},${release},"${change}"` };
}

export const frames = (...calls) => calls.map((call) => `\tat ${call}`);
