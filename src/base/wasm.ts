/** A WASM module that is compiled when it is first used. */

interface WithMemory {
  readonly memory: { readonly buffer: ArrayBuffer };
}

// Node has WebAssembly, but TypeScript declares it only among the browser's types.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new <Exports>(module: object, imports: object) => { exports: Exports };
};

/** Instances of one module share its code, and what V8 has optimised of it. */
const compiled = new Map<string, object>();

function compile(base64: string): object {
  const module = compiled.get(base64) ?? new WebAssembly.Module(Buffer.from(base64, 'base64'));
  compiled.set(base64, module);
  return module;
}

export class WasmModule<Exports> {
  private instance: (Exports & WithMemory) | undefined;
  private view: Buffer = Buffer.alloc(0);

  constructor(
    private readonly base64: string,
    private readonly imports: object = {},
  ) {}

  get exports(): Exports & WithMemory {
    this.instance ??= new WebAssembly.Instance<Exports & WithMemory>(compile(this.base64), this.imports).exports;
    return this.instance;
  }

  /** A view of the module's memory. Get it again after each call, since growing the memory empties earlier views. */
  get memory(): Buffer {
    if (this.view.length === 0) this.view = Buffer.from(this.exports.memory.buffer);
    return this.view;
  }
}
