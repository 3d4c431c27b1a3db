// Compiling a bundle takes a fifth of a short run, so V8's bytecode is saved beside it, as Python does.
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { assetPath } from './assets';

/** How esbuild.mjs wraps such a bundle. */
type Bundle = (load: NodeJS.Require, folder: string, file: string, saveBytecode: () => void) => void;

/**
 * The bundle is given a function to call once its work is done, when the bytecode holds the functions that this `use`
 * of it calls and no others. It does nothing where saved bytecode was accepted, or when called again.
 */
export function runBundle(name: string, use: string): void {
  const filename = assetPath(name);
  // V8 itself compares only the length of the source. The tag stands for its version, its flags and the processor.
  const savedPath = assetPath(`bytecode/${use}-${cachedDataVersionTag()}-${statSync(filename).mtimeMs}`);
  const cachedData = existsSync(savedPath) ? readFileSync(savedPath) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  let isSaved = script.cachedDataRejected === false;

  function save(): void {
    if (isSaved) return;
    isSaved = true;
    const draftPath = `${savedPath}.${process.pid}`;
    try {
      mkdirSync(dirname(savedPath), { recursive: true });
      writeFileSync(draftPath, script.createCachedData());
      renameSync(draftPath, savedPath);
    } catch {
      // An installation that cannot be written to only starts more slowly.
    }
  }

  (script.runInThisContext() as Bundle)(require, dirname(filename), filename, save);
}
