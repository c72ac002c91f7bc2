/** One setting of a Splunk app, and what becomes of it. */

import { LogidxError } from '../../../base/errors.js';
import type { KnowledgeTable } from '../../../config/knowledge-schema.js';

export interface Item {
  /** Where it is in the app, as in `props.conf [syslog] EVAL-user`. */
  readonly label: string;
  /** What it adds to the settings. Absent if it is left out. */
  readonly table?: KnowledgeTable;
  /** Why it is left out, or what of it is. */
  readonly remark?: string;
}

/** Gives an item that is left out if `convert` calls `leaveOut`. */
export function itemOf(label: string, convert: () => Omit<Item, 'label'>): Item {
  try {
    return { label, ...convert() };
  } catch (error) {
    if (!(error instanceof LogidxError)) throw error;
    return { label, remark: error.message };
  }
}

export function leaveOut(reason: string): never {
  throw new LogidxError('BAD_CONFIG', { message: reason, remedy: '' });
}
