/** Says in a few words what a JSON event is: its message, or else the values that name its kind. */

import { jsonField } from './fields.js';

/** These hold a program's own words. Unlike those that `JsonLayer` knows, they are never another program's line. */
const MESSAGE_KEYS = ['msg', '@mt', '@m', 'event', 'short_message'];

/** In each list the first path names the event, and the others add to that if they are there. */
// biome-ignore format: a table
const NAMING_PATHS = [
  ['eventName', 'eventSource', 'errorCode'],                      // CloudTrail
  ['protoPayload.methodName'],                                    // Google Cloud's audit log
  ['Operation', 'Workload', 'ResultStatus'],                      // Microsoft 365
  ['operationName', 'resultType'],                                // Azure
  ['operationName.value'],
  ['activityDisplayName', 'result'],                              // Entra ID
  ['eventType', 'outcome.result'],                                // Okta
  ['verb', 'objectRef.resource', 'responseStatus.code'],          // Kubernetes audit
  ['event_type', 'alert.signature'],                              // Suricata
  ['event.action', 'event.outcome'],                              // Elastic Common Schema
  ['EventID', 'Channel'], ['EventCode'], ['winlog.event_id'],     // Windows
  ['event_name'], ['event.name'], ['action'], ['operation'], ['op'], ['method', 'status'], ['type'], ['kind'],
];
const MAX_NAME_LENGTH = 120;
/** A value with so many digits is an id or a time, and not a kind. */
const VARYING = /\d{7}|[\da-f]{12}/i;

export function ownMessage(text: string): string | undefined {
  return MESSAGE_KEYS.map((key) => textAt(text, key)).find((message) => message !== undefined);
}

export function eventNames(text: string): string[] | undefined {
  const nameAt = (path: string): string | [] => {
    const name = textAt(text, path);
    return name && name.length <= MAX_NAME_LENGTH && !VARYING.test(name) ? name.replace(/\s+/g, ' ') : [];
  };
  return NAMING_PATHS.find(([first]) => typeof nameAt(first) === 'string')?.flatMap(nameAt);
}

function textAt(text: string, path: string): string | undefined {
  const value = text.includes(`${path.slice(path.lastIndexOf('.') + 1)}"`) ? jsonField(text, 0, path) : undefined;
  return typeof value === 'string' ? value : undefined;
}
