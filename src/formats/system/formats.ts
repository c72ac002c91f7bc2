/** The logs of system services and of network and security devices. */

import type { Format } from '../format.js';
import { audit } from './audit.js';
import { pam, sshd, su, sudo } from './auth.js';
import { cef, leef } from './cef.js';
import { cisco } from './cisco.js';
import { bind, dnsmasq } from './dns.js';
import { checkPoint, filterlog, netfilter, panos } from './firewalls.js';
import { fail2ban, snort } from './intrusion.js';
import { dovecot, exim, postfix, sendmail } from './mail.js';
import { splunkAudit } from './splunk.js';

// biome-ignore format: a table
export const SYSTEM_FORMATS: readonly Format[] = [
  sshd, pam, su, sudo, audit, cef, leef, cisco,
  postfix, sendmail, exim, dovecot,
  netfilter, filterlog, panos, checkPoint, bind, dnsmasq, fail2ban, snort, splunkAudit,
];
