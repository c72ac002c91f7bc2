// Keeps the code that V8 has compiled for a pack, which halves the time of a small search.
//
// The cache is made on the machine that uses it, and is never shipped. V8 hardly checks one: it accepts the cache of
// another build of Node that has the same V8 version, and then crashes. So a cache file has a checksum of its own:
//
//   offset  type       field
//        0  u32        CRC-32 of the Node binary's identity, the pack's source, and the rest of the file
//        4  256 bytes  a flag for each kind of run that has added its code
//      260             V8's data

const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

const KINDS_OFFSET = 4;
const KINDS = 256;
const DATA_OFFSET = KINDS_OFFSET + KINDS;

const user = process.geteuid?.() ?? 0;
const binary = fs.statSync(process.execPath, { throwIfNoEntry: false });
const nodeChecksum = crc32(`${process.version} ${process.versions.v8} ${binary?.size} ${binary?.mtimeMs}`);

class CachedScript {
  constructor(folder, name) {
    const filename = join(folder, name);
    const source = fs.readFileSync(filename);
    this.seed = crc32(source, nodeChecksum);
    this.path = join(cacheFolder(folder), `${name}.${process.version}-${process.arch}-${user}.cache`);
    const file = this.read();
    this.script = new Script(source.toString('latin1'), { filename, cachedData: file?.subarray(DATA_OFFSET) });
    // V8 rejects a cache that was made under other flags.
    this.file = file && !this.script.cachedDataRejected ? file : Buffer.alloc(DATA_OFFSET);
  }

  /** Saves the cache once for each kind of run, since V8 compiles a function only when it is first called. */
  save(kindOfRun) {
    const flag = KINDS_OFFSET + (crc32(kindOfRun) % KINDS);
    if (this.file[flag]) return;
    const temporary = `${this.path}.${process.pid}.cache`;
    try {
      fs.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      const grown = Buffer.concat([this.file.subarray(0, DATA_OFFSET), this.script.createCachedData()]);
      // In a long run V8 discards code that is not in use. The old cache is then the better one.
      const file = grown.length > this.file.length ? grown : Buffer.from(this.file);
      file[flag] = 1;
      file.writeUInt32LE(this.checksum(file));
      fs.writeFileSync(temporary, file, { flag: 'wx', mode: 0o600 });
      fs.renameSync(temporary, this.path);
    } catch {
      // The disk may be full or read-only. Without a cache the command only starts more slowly.
      try {
        fs.unlinkSync(temporary);
      } catch {}
    }
  }

  read() {
    let descriptor;
    try {
      descriptor = fs.openSync(this.path);
      // A cache is code. Under sudo, root must not run what another user could have written.
      if (fs.fstatSync(descriptor).uid !== user) return undefined;
      const file = fs.readFileSync(descriptor);
      return file.readUInt32LE() === this.checksum(file) ? file : undefined;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }

  checksum(file) {
    return crc32(file.subarray(KINDS_OFFSET), this.seed);
  }
}

/** The cache goes beside the packs, so that uninstalling removes it too, unless this user cannot write there. */
function cacheFolder(packFolder) {
  try {
    fs.accessSync(packFolder, fs.constants.W_OK);
    return packFolder;
  } catch {
    const { XDG_CACHE_HOME, HOME, USERPROFILE } = process.env;
    const home = HOME || USERPROFILE;
    return XDG_CACHE_HOME || home ? join(XDG_CACHE_HOME || join(home, '.cache'), 'logidx') : packFolder;
  }
}

module.exports = { CachedScript };
