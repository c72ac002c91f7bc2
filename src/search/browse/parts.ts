/** For a searcher whose other end sends parts whether or not its caller takes them. */

import type { AskOptions, Page } from './requests.js';

/** With no `onPart`, the rows of the parts are put back in the answer. Only a page has parts. */
export async function withParts<Answer>(
  onPart: AskOptions<Answer>['onPart'],
  ask: (onPart: (part: Answer) => void) => Promise<Answer>,
): Promise<Answer> {
  if (onPart) return ask(onPart);
  const parts: Answer[] = [];
  const answer = await ask((part) => void parts.push(part));
  return parts.length > 0 ? { ...answer, rows: [...parts, answer].flatMap((part) => (part as Page).rows) } : answer;
}
