import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { compileWasm, ZSTD_PACKAGE } from './scripts/wasm.mjs';
import { thirdPartyNotices } from './scripts/notices.mjs';

const common = {
  bundle: true,
  outdir: 'dist',
  minify: !process.argv.includes('--debug'),
  sourcemap: process.argv.includes('--debug'),
  metafile: true,
  logLevel: 'warning',
};

const SDKS = readdirSync('src/store/sdks').map((file) => basename(file, '.ts'));

// Only servers, stores and agents need these, and files of their own keep them out of every start-up.
const lazyLibraries = {
  name: 'lazy-libraries',
  setup(builder) {
    builder.onResolve({ filter: /^\.\.\/mcp\/server$/ }, () => ({ path: './mcp.js', external: true }));
    builder.onResolve({ filter: /^undici$/ }, () => ({ path: './undici.js', external: true }));
    builder.onResolve({ filter: /^\.\.\/sdks\// }, ({ path }) => ({
      path: `./sdk-${basename(path)}.js`,
      external: true,
    }));
  },
};

mkdirSync('dist', { recursive: true });
const results = await Promise.all([
  build({
    ...common,
    entryPoints: {
      cli: 'src/cli/start.ts',
      command: 'src/cli/main.ts',
      extension: 'src/extension/main.ts',
      worker: 'src/worker/start.ts',
      'worker-main': 'src/worker/main.ts',
      'hints-worker': 'src/worker/hints/main.ts',
      mcp: 'src/mcp/server.ts',
      undici: 'node_modules/undici/index.js',
      'read-worker': 'src/replay/feed/read-worker.ts',
    },
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    plugins: [lazyLibraries],
    supported: { 'dynamic-import': false },
    alias: {
      // Its ESM build crashes inside a CommonJS bundle.
      'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs',
      // Its UMD build hides its imports from the bundler.
      'jsonc-parser': './node_modules/jsonc-parser/lib/esm/main.js',
      // The same module under the MCP SDK's name for it, by which esbuild would not start it before use.
      'zod/v4': 'zod',
    },
  }),
  build({
    ...common,
    entryPoints: Object.fromEntries(SDKS.map((name) => [`sdk-${name}`, `src/store/sdks/${name}.ts`])),
    platform: 'node',
    target: 'node20',
    // Only their ES modules can be shaken down to the few requests that are made.
    mainFields: ['module', 'main'],
    // Azure's asks where it lies, which a CommonJS bundle must be told.
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: `'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
  }),
  build({
    ...common,
    entryPoints: { webview: 'webview/main.ts', compare: 'webview/compare/main.ts', runs: 'webview/runs/main.ts' },
    target: 'es2023',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  }),
]);

// src/bytecode.ts calls these as functions. It reads them as Latin-1, which needs no decoding, and esbuild leaves other
// characters in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const path of ['dist/command.js', 'dist/worker-main.js']) {
  const code = readFileSync(path, 'utf8').replace(/[\u0080-\uffff]/g, escaped);
  writeFileSync(path, `(function (require, __dirname, __filename, saveBytecode) {${code}\n})`);
}
rmSync('dist/bytecode', { recursive: true, force: true });

await compileWasm();
const wasmFiles = ['web-tree-sitter', 'tree-sitter-python'].map((name) => `node_modules/${name}/${name}.wasm`);
for (const file of wasmFiles) copyFileSync(file, `dist/${basename(file)}`);

const bundled = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices([...bundled, ...wasmFiles, ZSTD_PACKAGE]));
