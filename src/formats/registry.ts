/**
 * Every log format, in the order in which they are tried. The first to recognise a source reads it, the first to give
 * a field's name gives its value, and the first to find a level decides it.
 */

import { access } from './access/definition.js';
import { auth } from './auth/definition.js';
import { chromium } from './chromium/definition.js';
import { cri, docker } from './container/definition.js';
import { csv } from './csv/definition.js';
import type { Format } from './format.js';
import { glog } from './glog/definition.js';
import { httpRequest } from './http-request/definition.js';
import { javaLogging } from './java-logging/definition.js';
import { journald } from './journald/definition.js';
import { embeddedJson, json, jsonDocument } from './json/definition.js';
import { log4j } from './log4j/definition.js';
import { logfmt } from './logfmt/definition.js';
import { npm } from './npm/definition.js';
import { php } from './php/definition.js';
import { postgres } from './postgres/definition.js';
import { python } from './python/definition.js';
import { redis } from './redis/definition.js';
import { syslog } from './syslog/definition.js';
import { text } from './text/definition.js';
import { w3c } from './w3c/definition.js';

// biome-ignore format: a table
export const FORMATS: readonly Format[] = [
  docker, cri, journald, jsonDocument, json, w3c,
  // Formats with a fixed layout.
  access, auth, syslog, redis, python, glog, chromium, php, npm, postgres,
  // Formats that can turn up in any line.
  log4j, logfmt, embeddedJson, javaLogging, httpRequest,
  // Almost any source could pass for a table, and every source passes for text.
  csv, text,
];
