/**
 * Prunes all the buckets of a manifest at once, with its copy of their Bloom filters.
 *
 * Invariant: it rules out only buckets that their own filters would.
 */

import type { RangeReader } from '../../bucket/files.js';
import type { Manifest } from '../../store/catalog/entry.js';
import { FilterStripes } from '../../store/manifests/filter-stripes.js';
import { filterTerms, type IndexQuery, join } from './index-query.js';

export interface Sifted {
  /** For each of the manifest's buckets, whether it may hold a match. */
  readonly kept: readonly boolean[];
  /** The required parts of the query that ruled the others out. */
  readonly lacking: IndexQuery;
}

/** Undefined if the manifest has no filters, or the query no term to ask them about. */
export async function sift(source: RangeReader, manifest: Manifest, query: IndexQuery): Promise<Sifted | undefined> {
  const { id, filters, buckets } = manifest;
  if (!filters) return undefined;
  const parts = (query.kind === 'and' ? query.operands : [query]).filter(canRuleOut);
  if (parts.length === 0) return undefined;
  const stripes = new FilterStripes(source, id, filters, buckets);
  const lacking: IndexQuery[] = [];
  let kept: boolean[] = Array(buckets).fill(true);
  for (const part of parts) {
    const left = await narrow(stripes, part, kept);
    if (kept.some((was, i) => was && !left[i])) lacking.push(part);
    kept = left;
  }
  return { kept, lacking: join('and', lacking) };
}

function canRuleOut(query: IndexQuery): boolean {
  if (query.kind === 'named') return canRuleOut(query.operand);
  if (query.kind === 'and') return query.operands.some(canRuleOut);
  return query.kind === 'or' ? query.operands.every(canRuleOut) : query.kind === 'term';
}

/** Which of the buckets in `among` may satisfy the query. It reads no more once the answer is settled. */
async function narrow(stripes: FilterStripes, query: IndexQuery, among: boolean[]): Promise<boolean[]> {
  if (!among.includes(true)) return among;
  if (query.kind === 'named') return narrow(stripes, query.operand, among);
  if (query.kind === 'and') {
    let kept = among;
    for (const operand of query.operands.filter(canRuleOut)) kept = await narrow(stripes, operand, kept);
    return kept;
  }
  let open = among;
  for (const part of alternativesOf(query)) {
    if (!open.includes(true)) break;
    const passed = part.kind === 'term' ? await stripes.mayContain(part.hash) : await narrow(stripes, part, open);
    open = open.map((isOpen, i) => isOpen && !passed[i]);
  }
  return among.map((was, i) => was && !open[i]);
}

const alternatives = new WeakMap<IndexQuery, IndexQuery[]>();

/** A term's markers count as alternatives. Terms are in the order of their hashes, so no stripe is read twice. */
function alternativesOf(query: IndexQuery): IndexQuery[] {
  let known = alternatives.get(query);
  if (!known) {
    const parts = query.kind === 'or' ? query.operands : [query];
    const terms = parts.filter(({ kind }) => kind === 'term').flatMap(filterTerms);
    known = [...terms.sort((a, b) => a.hash.high - b.hash.high), ...parts.filter(({ kind }) => kind !== 'term')];
    alternatives.set(query, known);
  }
  return known;
}
