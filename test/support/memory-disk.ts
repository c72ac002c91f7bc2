import { basename, dirname } from 'node:path';

const fault = (code, path) => Object.assign(new Error(`${code}: it failed, call '${path}'`), { code, syscall: 'call' });
let inodes = 0;
const newFolder = () => ({ inode: ++inodes, names: new Map(), syncedNames: new Map() });

/** A file system that can fail a change, and that can lose what was never synced, as a power cut does. */
export class MemoryDisk {
  root = newFolder();
  locks = new Set();
  changes = 0;
  /** The number of the change that fails. */
  failAt = Number.POSITIVE_INFINITY;
  /** Whether those after it fail too, as they do when the process has died. */
  staysDown = false;
  /** The most bytes that the files under `/store` may have in all. */
  capacity = Number.POSITIVE_INFINITY;

  /** The disk after a power cut. `survives` is asked about each unsynced file and folder. */
  afterPowerCut(survives = () => false) {
    const copy = (node) => {
      if (!node.names) {
        const bytes = survives() ? node.bytes : node.syncedBytes;
        return { bytes, syncedBytes: bytes };
      }
      const names = [...(survives() ? node.names : node.syncedNames)].map(([name, child]) => [name, copy(child)]);
      return { inode: node.inode, names: new Map(names), syncedNames: new Map(names) };
    };
    return Object.assign(new MemoryDisk(), { root: copy(this.root) });
  }

  change(path) {
    const number = this.changes++;
    if (number === this.failAt || (this.staysDown && number > this.failAt)) throw fault('ENOSPC', path);
  }

  find(path) {
    return path
      .replace(/^[A-Za-z]:/, '')
      .split(/[\\/]/)
      .filter(Boolean)
      .reduce((node, name) => node?.names?.get(name), this.root);
  }

  existing(path) {
    const node = this.find(path);
    if (!node) throw fault('ENOENT', path);
    return node;
  }

  open(path, mode) {
    if (mode === 'create') {
      this.change(path);
      const empty = Buffer.alloc(0);
      const created = Object.assign(this.find(path) ?? { syncedBytes: empty }, { bytes: empty });
      this.existing(dirname(path)).names.set(basename(path), created);
    }
    const file = this.existing(path);
    const put = (position, bytes) => {
      file.bytes = Buffer.concat([file.bytes], Math.max(file.bytes.length, position + bytes.length));
      file.bytes.set(bytes, position);
    };
    return {
      size: () => file.bytes.length,
      read: (position, length) => Buffer.from(file.bytes.subarray(position, position + length)),
      write: (position, bytes) => {
        const growth = position + bytes.length - file.bytes.length;
        if (
          this.capacity < Number.POSITIVE_INFINITY &&
          /^[\\/]store[\\/]/.test(path) &&
          growth > this.capacity - this.usedBytes()
        )
          throw fault('ENOSPC', path);
        // A write that fails is torn.
        if (this.changes === this.failAt) put(position, bytes.subarray(0, bytes.length >> 1));
        this.change(path);
        put(position, bytes);
      },
      truncate: (length) => {
        this.change(path);
        file.bytes = Buffer.concat([file.bytes], length);
      },
      sync: async () => {
        this.change(path);
        file.syncedBytes = file.bytes;
      },
      close() {},
    };
  }

  makeFolder(path) {
    if (this.find(path)) return;
    this.change(path);
    this.existing(dirname(path)).names.set(basename(path), newFolder());
  }

  list(path) {
    return [...(this.find(path)?.names.keys() ?? [])];
  }

  usedBytes({ names, bytes } = this.find('/store')) {
    return names ? [...names.values()].reduce((sum, child) => sum + this.usedBytes(child), 0) : bytes.length;
  }

  stat(path) {
    const node = this.find(path);
    return node && { device: '0', inode: `${node.inode}`, born: 0, links: 1, bytes: node.bytes?.length ?? 0 };
  }

  realPath(path) {
    return path;
  }

  link(from) {
    throw fault('EPERM', from);
  }

  rename(from, to) {
    this.change(from);
    this.existing(dirname(to)).names.set(basename(to), this.existing(from));
    this.existing(dirname(from)).names.delete(basename(from));
  }

  remove(path) {
    this.change(path);
    this.find(dirname(path))?.names.delete(basename(path));
  }

  async syncFolder(path) {
    this.change(path);
    const folder = this.existing(path);
    folder.syncedNames = new Map(folder.names);
  }

  tryLock(path) {
    if (this.locks.has(path)) return undefined;
    this.locks.add(path);
    return () => this.locks.delete(path);
  }

  otherOwnerOf() {
    return undefined;
  }
}
