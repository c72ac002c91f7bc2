/** Parses the argument that names a lookup file. */

import { isLookupName } from '../../../lookups/lookups.js';
import type { Arguments } from '../../parse/arguments.js';

export function parseLookupName(args: Arguments): string {
  const start = args.next();
  const name = args.required('the name of a lookup');
  if (isLookupName(name)) return name;
  return args.cursor.fail(
    `"${name}" cannot be the name of a lookup.`,
    "A lookup is a CSV file in the store's lookups folder. Copy the file there, and give its name with no path.",
    start,
  );
}
