import { expect, test } from 'vitest';
import { extractAll, extractOne } from '../../src/formats/extract.js';

const from = (process, message) => `Mar 14 09:00:01 oak ${process}: ${message}`;
const sshd = (message) => from('sshd[41]', message);
const none = undefined;

// biome-ignore format: a table
test.each([
  [from('postfix/smtpd[7]', 'connect'), { process: 'postfix/smtpd', pid: '7' }],
  [from('kernel', 'up'), { process: 'kernel', pid: none }],
  ['<14>1 2026-03-14T09:00:01Z oak pay - - - sent', { process: 'pay', pid: none }],
  ['2026-03-14T09:00:01Z INFO worker: started', { process: none }],
  [sshd('Failed password for root from 192.0.2.1 port 22 ssh2'), { user: 'root', src: '192.0.2.1', src_port: '22', action: 'failure' }],
  [sshd('Failed none for invalid user a b from 2001:db8::1 port 2 ssh2'), { user: 'a b', src: '2001:db8::1' }],
  [sshd('Failed password for invalid user x from 10.0.0.1 port 1 from 192.0.2.1 port 2 ssh2'), { src: '192.0.2.1' }],
  [sshd('Invalid user src=10.0.0.1 from 192.0.2.1'), { user: 'src=10.0.0.1', src: '192.0.2.1' }],
  [sshd('Accepted publickey for ann from 192.0.2.1 port 2 ssh2: RSA SHA256:x'), { user: 'ann', action: 'success' }],
  [sshd('message repeated 5 times: [ Failed password for root from 192.0.2.1 port 2 ssh2]'), { repeated: '5', user: 'root', action: 'failure' }],
  [sshd('Connection closed by authenticating user ann 192.0.2.1 port 2 [preauth]'), { user: 'ann', src: '192.0.2.1', action: none }],
  [sshd('Received disconnect from 192.0.2.1: 11: Bye'), { src: '192.0.2.1', user: none }],
  [sshd('pam_unix(sshd:auth): authentication failure; uid=0 ruser= rhost=gate.example  user=root'), { src: 'gate.example', user: 'root', action: 'failure' }],
  [from('su(pam_unix)[3]', 'session opened for user news by (uid=0)'), { process: 'su', user: 'news', action: none }],
  [from('sudo', '   ann : TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/ls'), { user: 'ann', USER: 'root', action: 'success' }],
  [from('sudo', 'ann : user NOT in sudoers ; TTY=pts/0 ; USER=root ; COMMAND=/bin/ls'), { user: 'ann', action: 'failure' }],
  [from('shop', 'Failed payment for ann from Leeds'), { user: none, action: none }],
  ['2026-03-14 09:00:01,1 WARN [IPC handler 2] org.shop.Cart: slow', { thread: 'IPC handler 2', logger: 'org.shop.Cart' }],
  ['09:00:01.100 [main] INFO  c.s.Cart - up', { thread: 'main', logger: 'c.s.Cart' }],
  ['2026-03-14 09:00:01 INFO 41 --- [shop] [  exec-1] c.s.App   : up', { thread: 'exec-1', logger: 'c.s.App' }],
  ['2026-03-14 09:00:01 - WARN  [Peer[id=1]/0:1:Vote$Sender@61] - lost', { thread: 'Peer[id=1]/0:1', logger: 'Vote$Sender' }],
  ['2026-03-14 09:00:01,1 - billing - ERROR - lost', { logger: 'billing', thread: none }],
  ['2026-03-14 09:00:01 ERROR ValueError: bad row', { logger: none }],
  ['2026-03-14 09:00:01 INFO paid id=1 {"id":2,"card":{"brand":"visa"}}', { id: '1', 'card.brand': 'visa' }],
  ['09:00:01 INFO a.b 192.0.2.1 "GET /v2/x?q=1 HTTP/1.1" status: 404 len: 12', { method: 'GET', uri_path: '/v2/x', status: '404', bytes: '12' }],
  ['09:00:01 [error] refused, request: "POST /pay HTTP/2.0", host: "x"', { method: 'POST', uri: '/pay', status: none }],
])('%s', (line, expected) => {
  const all = new Map();
  extractAll(line, undefined, (name, value) => all.has(name) || all.set(name, value));
  for (const [name, value] of Object.entries(expected)) {
    expect(all.get(name), name).toBe(value);
    expect(extractOne(name)(line, undefined), name).toBe(value);
  }
});
