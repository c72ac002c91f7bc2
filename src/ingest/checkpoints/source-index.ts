/**
 * Finds the known sources that some text may be, in a time that does not grow with the number that begin alike.
 *
 * The index is a trie of the sources' marks. A source is placed only as deep as it takes to separate it from others.
 */

import type { KnownSource } from './checkpoint.js';
import { agreesWith, DIGEST_LENGTH, MARK_LENGTH, type Prefix } from './fingerprint.js';

class TrieNode {
  /** The one source under this node, until another comes. */
  only: KnownSource | undefined;
  /** The sources whose marks end here, by their length. */
  ending: Map<number, Set<KnownSource>> | undefined;
  children: Map<string, TrieNode> | undefined;

  /** `depth` is how many characters of the marks lead to it. */
  constructor(readonly depth: number) {}

  get isEmpty(): boolean {
    return !this.only && !this.ending?.size && !this.children?.size;
  }

  nextMark(marks: string): string {
    return marks.slice(this.depth, this.depth + (this.depth === 0 ? DIGEST_LENGTH : MARK_LENGTH));
  }
}

const keyOf = ({ length, checksum }: Prefix): string => `${length} ${checksum}`;

export class SourceIndex {
  private readonly root = new TrieNode(0);
  private readonly byChecksum = new Map<string, Set<KnownSource>>();

  add(source: KnownSource): void {
    addTo(this.byChecksum, keyOf(source.fingerprint), source);
    let node: TrieNode | undefined = this.root;
    while (node && !node.isEmpty) {
      const { only }: TrieNode = node;
      node.only = undefined;
      const below = only && sink(node, only);
      if (below) below.only = only;
      node = sink(node, source);
    }
    if (node) node.only = source;
  }

  remove(source: KnownSource): void {
    const { marks, length } = source.fingerprint;
    removeFrom(this.byChecksum, keyOf(source.fingerprint), source);
    const path = this.pathTo(marks);
    const last = path.at(-1) as TrieNode;
    if (last.only === source) last.only = undefined;
    else if (last.ending) removeFrom(last.ending, length, source);
    for (let i = path.length - 1; i > 0 && path[i].isEmpty; i--)
      path[i - 1].children?.delete(path[i - 1].nextMark(marks));
  }

  withChecksum(prefix: Prefix): KnownSource[] {
    return [...(this.byChecksum.get(keyOf(prefix)) ?? [])];
  }

  /** The sorted lengths of the sources that may be prefixes of a text. `marks` cover all of it if `isWhole`. */
  lengthsWithin(marks: string, isWhole: boolean): Float64Array {
    const lengths = new Set<number>();
    const path = this.pathTo(marks);
    const last = path.at(-1) as TrieNode;
    for (const node of isWhole || last.depth < marks.length ? path : [...path, ...nodesUnder(last)]) {
      for (const length of node.ending?.keys() ?? []) lengths.add(length);
      const other = node.only?.fingerprint;
      if (other && (marks.startsWith(other.marks) || other.marks.startsWith(marks))) lengths.add(other.length);
    }
    return Float64Array.from(lengths).sort();
  }

  /** The longer sources that have all the marks of this text. */
  *longerThan(length: number, marks: string): Generator<KnownSource> {
    const fits = ({ fingerprint }: KnownSource): boolean =>
      fingerprint.length > length && agreesWith(fingerprint, marks);
    const path = this.pathTo(marks);
    const last = path.at(-1) as TrieNode;
    for (const nodes of last.depth < marks.length ? [path] : [path, nodesUnder(last)]) {
      for (const { only, ending } of nodes) {
        if (only && fits(only)) yield only;
        for (const [other, sources] of ending ?? []) {
          if (other <= length) continue;
          for (const source of sources) if (fits(source)) yield source;
        }
      }
    }
  }

  private pathTo(marks: string): TrieNode[] {
    const path: TrieNode[] = [];
    for (let node: TrieNode | undefined = this.root; node; node = node.children?.get(node.nextMark(marks)))
      path.push(node);
    return path;
  }
}

/** Returns the child that the source belongs under, or adds it here if its marks end here. */
function sink(node: TrieNode, source: KnownSource): TrieNode | undefined {
  const mark = node.nextMark(source.fingerprint.marks);
  if (mark === '') {
    node.ending ??= new Map();
    addTo(node.ending, source.fingerprint.length, source);
    return undefined;
  }
  node.children ??= new Map();
  const child = node.children.get(mark) ?? new TrieNode(node.depth + mark.length);
  node.children.set(mark, child);
  return child;
}

function* nodesUnder(top: TrieNode): Generator<TrieNode> {
  const levels = top.children ? [top.children.values()] : [];
  while (levels.length > 0) {
    const { done, value } = levels[levels.length - 1].next();
    if (done) levels.pop();
    else {
      yield value;
      if (value.children) levels.push(value.children.values());
    }
  }
}

function addTo<Key>(sets: Map<Key, Set<KnownSource>>, key: Key, source: KnownSource): void {
  sets.set(key, (sets.get(key) ?? new Set<KnownSource>()).add(source));
}

function removeFrom<Key>(sets: Map<Key, Set<KnownSource>>, key: Key, source: KnownSource): void {
  const set = sets.get(key);
  if (set?.delete(source) && set.size === 0) sets.delete(key);
}
