// V8's defaults suit a program that runs for hours. On a log read in seconds, its helpers take a quarter of two cores.
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

type Flag = [tuned: string, usual: string];

const off = (name: string): Flag => [`--no-${name}`, `--${name}`];

/** How hot a function must be to be optimised, by Node's major version. V8 renames its flags, so others get none. */
const THRESHOLDS: Partial<Record<string, Flag>> = {
  20: ['--interrupt-budget=300000', '--interrupt-budget=67584'],
  22: ['--invocation-count-for-turbofan=9000', '--invocation-count-for-turbofan=3000'],
};

let isTuned = false;

/**
 * Compiled code is accepted only under the flags that made it, Node's own as well as ours. So this is called once a
 * second thread has started, and is undone before the command's bytecode is saved. Only a flag that V8 reads afresh for
 * each compilation or collection may be changed this late: one for regular expressions could lose their matches.
 */
export function tuneForOneLog(): void {
  const threshold = THRESHOLDS[process.versions.node.split('.')[0]];
  if (!threshold || isTuned) return;
  isTuned = true;
  const flags = [threshold, off('turbo-inlining')];
  if (availableParallelism() <= 2) flags.push(off('parallel-scavenge'));
  for (const [tuned] of flags) setFlagsFromString(tuned);
  process.prependOnceListener('exit', () => flags.forEach(([, usual]) => setFlagsFromString(usual)));
}
