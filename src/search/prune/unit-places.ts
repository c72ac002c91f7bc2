/** Finds the blocks and units of one bucket that may have a term or a wildcard, whether as a word, an id or part of a time. */

import type { Place } from '../../bucket/columns.js';
import type { Posting, UnitLexicon } from '../../bucket/reader.js';
import { ANY_ID_KEY, ID_PREFIX_DIGITS, MIN_ID_DIGITS, TIME_KEY } from '../../terms/key-kinds.js';
import { isHex, isId } from '../../terms/keys.js';
import { fitsMarker, mayBeInTime } from '../../terms/time-terms.js';
import type { TermQuery, WildcardQuery } from './index-query.js';
import { tokensLike, tokensLikeEach, worthOneWalk } from './lexicon-walk.js';

const TIME_KEYS = Uint8Array.of(TIME_KEY);
const POSTINGS_AT_ONCE = 2048;

export class UnitPlaces {
  private readonly together: Set<WildcardQuery>;
  private walked: Awaited<ReturnType<typeof tokensLikeEach>> | undefined;
  private markers: [marker: string, posting: Posting][] | undefined;

  /** `wildcards` are all that may be asked for, so that many can share one walk. */
  constructor(
    private readonly lexicon: UnitLexicon,
    wildcards: readonly WildcardQuery[],
  ) {
    this.together = new Set(worthOneWalk(wildcards));
  }

  /** `isInText` is false for a term that the Bloom filter has ruled out, which may still be in a timestamp. */
  async ofTerms(terms: readonly TermQuery[], isInText: (term: TermQuery) => boolean): Promise<Place[][]> {
    const { lexicon } = this;
    const own = await lexicon.findAll(
      terms.filter((term) => isInText(term) && !isId(term.label)).map(({ key }) => key),
    );
    const ownPlaces = await lexicon.placesOf(own.filter((posting) => posting !== undefined));
    let [nextPosting, nextPlaces] = [0, 0];
    const found: Place[][] = [];
    for (const term of terms) {
      let places: Place[] = [];
      if (isInText(term) && isId(term.label)) places = await lexicon.placesOfId(term.label);
      else if (isInText(term) && own[nextPosting++]) places = ownPlaces[nextPlaces++];
      if (term.markers.length > 0) {
        const wanted = term.markers.map(({ key }) => key.toString('latin1', 1));
        places = merged([places, ...(await this.ofTimes((marker) => wanted.includes(marker)))]);
      }
      found.push(places);
    }
    return found;
  }

  async ofWildcard(query: WildcardQuery): Promise<Place[]> {
    const { kind, text, bytes } = query;
    let places: Place[][] = [];
    for await (const lists of placesInBatches(this.lexicon, await this.wordsLike(query)))
      places = [merged([...places, ...lists])];
    if (isHex(text) && (bytes ?? MIN_ID_DIGITS) >= MIN_ID_DIGITS) places.push(await this.ofIds(query));
    const fits = (marker: string): boolean => {
      const last = marker.length - text.length;
      const offsets = [...Array(Math.max(last + 1, 0)).keys()];
      const isPlaced = (at: number): boolean => kind === 'infix' || at === (kind === 'prefix' ? 0 : last);
      return (
        (bytes ?? marker.length) === marker.length && offsets.some((at) => isPlaced(at) && fitsMarker(marker, text, at))
      );
    };
    return merged(mayBeInTime(text) ? [...places, ...(await this.ofTimes(fits))] : places);
  }

  private async wordsLike(query: WildcardQuery): Promise<readonly Posting[]> {
    if (!this.together.has(query)) return tokensLike(this.lexicon, query.kind, query.text, query.bytes);
    this.walked ??= await tokensLikeEach(this.lexicon, [...this.together]);
    return [...(this.walked.byQuery.get(query) ?? []), ...(query.kind === 'prefix' ? [] : this.walked.long)];
  }

  private async ofIds({ kind, text }: WildcardQuery): Promise<Place[]> {
    if (kind === 'prefix' && text.length >= ID_PREFIX_DIGITS) return this.lexicon.placesOfId(text);
    const [anyId] = await this.lexicon.findAll([Buffer.of(ANY_ID_KEY)]);
    return anyId ? uncounted(await this.lexicon.placesOf([anyId]))[0] : [];
  }

  private async ofTimes(isWanted: (marker: string) => boolean): Promise<Place[][]> {
    if (!this.markers) {
      const markers: [string, Posting][] = [];
      await this.lexicon.walk(TIME_KEYS, TIME_KEYS, (term) => markers.push([term.key.toString('latin1', 1), term]));
      this.markers = markers;
    }
    return uncounted(
      await this.lexicon.placesOf(this.markers.filter(([marker]) => isWanted(marker)).map(([, posting]) => posting)),
    );
  }
}

/** Gives each posting's places, a few postings at a time. Those of a wildcard's terms may not fit in memory at once. */
export async function* placesInBatches(lexicon: UnitLexicon, postings: readonly Posting[]): AsyncGenerator<Place[][]> {
  for (let at = 0; at < postings.length; at += POSTINGS_AT_ONCE)
    yield lexicon.placesOf(postings.slice(at, at + POSTINGS_AT_ONCE));
}

function uncounted(lists: Place[][]): Place[][] {
  for (const place of lists.flat()) place.count = undefined;
  return lists;
}

/** One place for each block. It keeps its count only if it is in one list alone. */
function merged(lists: readonly Place[][]): Place[] {
  if (lists.length === 1) return lists[0];
  const byBlock = new Map<number, Place & { readonly seen: Set<number> }>();
  for (const places of lists) {
    for (const { block, units, isHidden, count } of places) {
      const known = byBlock.get(block);
      if (!known) {
        byBlock.set(block, { block, units: [...units], isHidden, count, seen: new Set(units) });
        continue;
      }
      for (const unit of units) if (!known.seen.has(unit) && known.seen.add(unit)) known.units.push(unit);
      known.isHidden ||= isHidden;
      known.count = undefined;
    }
  }
  return [...byBlock.values()];
}
