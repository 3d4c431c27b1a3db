import { readFileSync } from 'node:fs';
import { assetPath } from '../assets';

export interface WasmMemory {
  /** Replaced whenever the memory grows. */
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

/** Node has it, but only the browser's type definitions describe it. */
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const modules = new Map<string, object>();

/** The exports of a new instance of a module in `dist`. */
export function loadWasm<Exports>(name: string, imports: object = {}): Exports & { memory: WasmMemory } {
  const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(assetPath(`${name}.wasm`)));
  modules.set(name, module);
  return new WebAssembly.Instance(module, imports).exports as Exports & { memory: WasmMemory };
}
