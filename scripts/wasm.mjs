// Makes the wasm in dist/. The compiler takes seconds to load, so it is left alone while its inputs are unchanged.
import { readFileSync, statSync, writeFileSync } from 'node:fs';

const MODULES = ['task-scanner', 'lz4'];
const TOOLS = ['scripts/wasm.mjs', 'node_modules/assemblyscript/package.json'];
const OPTIONS = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert', '--use', 'abort='];

// The reference zstd decoder, which this package holds as text. Its JavaScript cannot resume a growing log, and spins on
// damaged data, so only the wasm is shipped.
export const ZSTD_PACKAGE = 'node_modules/zstddec/dist/zstddec-stream.mjs';

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isStale = (target, ...sources) => [...sources, ...TOOLS].some((input) => modifiedMs(input) >= modifiedMs(target));

/** Node 20 inlines no wasm, and AssemblyScript's own `@inline` is not TypeScript that our other tools can read. */
async function inlined(bytes, largestSize) {
  const { default: binaryen } = await import('assemblyscript/binaryen');
  const { SIMD128, BulkMemory, BulkMemoryOpt, MutableGlobals, SignExt, NontrappingFPToInt } = binaryen.Features;
  const module = binaryen.readBinary(bytes);
  module.setFeatures(SIMD128 | BulkMemory | BulkMemoryOpt | MutableGlobals | SignExt | NontrappingFPToInt);
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(largestSize);
  module.runPasses(['inlining-optimizing']);
  return module.emitBinary();
}

async function compile(source, target) {
  const asc = await import('assemblyscript/asc');
  const { error } = await asc.main([source, '--outFile', target, ...OPTIONS], { stderr: process.stderr });
  if (error) throw error;
  writeFileSync(target, await inlined(readFileSync(target), 150));
}

export async function compileWasm() {
  for (const name of MODULES) {
    const [source, target] = [`wasm/${name}.ts`, `dist/${name}.wasm`];
    if (isStale(target, source, 'src/replay/events/task-record.ts')) await compile(source, target);
  }
  if (!isStale('dist/zstd.wasm', ZSTD_PACKAGE)) return;
  const [, base64] = /^const wasm = "(.+)";$/m.exec(readFileSync(ZSTD_PACKAGE, 'utf8'));
  writeFileSync('dist/zstd.wasm', await inlined(Buffer.from(base64, 'base64'), 60));
}
