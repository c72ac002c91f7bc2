/** What `search --format html` puts in a report, for the report's script to draw. Times are microseconds. */

import type { ErrorBody } from '../base/errors.js';
import type { FoundRow } from '../search/browse/requests.js';
import type { OutcomeRuns, SearchStats } from '../search/options.js';
import type { View } from '../spl/command.js';

/** The id of the element that holds the report as JSON. */
export const REPORT_ID = 'report-data';

/** What the content security policies of the page and of a report share. Trusted Types make `innerHTML` throw. */
export const BASE_POLICY: readonly string[] = [
  "default-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

export interface Report {
  readonly title: string;
  readonly madeAt: number;
  /** The zone is always named, so that readers elsewhere see the same times. */
  readonly tz: string;
  /** What was searched, as in "a server". */
  readonly searched: string;
  readonly sections: readonly Section[];
}

export interface Section {
  /** Present for a saved search. */
  readonly name?: string;
  readonly query: string;
  readonly outcome: Found | { readonly error: ErrorBody };
}

export interface Found {
  readonly view: View;
  readonly columns?: readonly string[];
  readonly rows: readonly FoundRow[];
  /** Whether `--limit` left results out. */
  readonly hasMore: boolean;
  readonly earliest?: number;
  readonly latest?: number;
  readonly hasInnerRange?: boolean;
  readonly wantedTexts: readonly string[];
  readonly warnings: readonly string[];
  /** Why the answer is incomplete, if it is. */
  readonly losses: readonly ErrorBody[];
  readonly stats: SearchStats;
  /** One for each bucket, oldest first. */
  readonly runs: OutcomeRuns;
}
