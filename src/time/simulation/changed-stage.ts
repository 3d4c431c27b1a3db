// Turns the changes to one stage into the tasks that it would run.
import { BORNE_BY_OPERATORS } from '../activity';
import type { Run } from '../run';
import { costOfStage, taskMsOf } from '../stage-cost';
import type { StageRun } from '../stage-run';
import type { StageChange } from './changes';
import type { TaskDurations } from './slots';

/** The task time that the changes remove and add, each with the GC and waiting that the stage's work bore. */
function pricesOf(stage: StageRun, changes: StageChange[], run: Run): { removedMs: number; slowness: number } {
  if (!changes.some((change) => change.removedShareOf ?? change.addedMs)) return { removedMs: 0, slowness: 1 };
  const { costs, slowness } = costOfStage(stage, run);
  const shares = costs.map((cost) => changes.reduce((most, one) => Math.max(most, one.removedShareOf?.(cost) ?? 0), 0));
  const isBorne = costs.map(({ activity }) => BORNE_BY_OPERATORS.includes(activity));
  const isWork = costs.map(({ activity }, at) => !isBorne[at] && activity !== 'scheduling' && activity !== 'retries');
  const workMs = Math.max(1, taskMsOf(costs.filter((_, at) => isWork[at])));
  const workShare = costs.reduce((sum, { taskMs }, at) => sum + (isWork[at] ? taskMs * shares[at] : 0), 0) / workMs;
  return {
    removedMs: costs.reduce(
      (sum, { taskMs }, at) => sum + taskMs * Math.max(shares[at], isBorne[at] ? workShare : 0),
      0,
    ),
    slowness: slowness * (1 + taskMsOf(costs.filter((_, at) => isBorne[at])) / workMs),
  };
}

function scaled(durationsMs: Readonly<Float64Array>, scale: number): Float64Array {
  const result = new Float64Array(durationsMs.length);
  for (let task = 0; task < result.length; task++) result[task] = Math.max(0, durationsMs[task] * scale);
  return result;
}

/** Where several changes save time in one task, the largest counts. */
function shorten(durationsMs: Float64Array, taskRows: number[], savers: ((row: number) => number)[]): void {
  for (let task = 0; task < taskRows.length; task++) {
    let savedMs = 0;
    for (let saver = 0; saver < savers.length; saver++) savedMs = Math.max(savedMs, savers[saver](taskRows[task]));
    durationsMs[task] = Math.max(0, durationsMs[task] - savedMs);
  }
}

/** The stage's tasks, and then those of any stage that the changes put after it. */
export function tasksAfter(stage: StageRun, changes: StageChange[], run: Run): TaskDurations[] {
  const { removedMs, slowness } = pricesOf(stage, changes, run);
  const addedMs = slowness * changes.reduce((sum, change) => sum + (change.addedMs ?? 0), 0);
  const scale = 1 + (addedMs - removedMs) / Math.max(1, stage.taskTimeMs);
  const savers = changes.flatMap(({ savedMsOf }) => savedMsOf ?? []);
  const durationsMs = scaled(stage.durationsMs, scale);
  if (savers.length > 0) shorten(durationsMs, stage.attempt.taskRows, savers);
  const tasks = changes.find(({ cut }) => cut)?.cut?.(durationsMs) ?? durationsMs;
  const moved = changes.find((change) => change.moved)?.moved;
  if (!moved) return [tasks];
  return [tasks, new Float64Array(moved.tasks).fill((removedMs + slowness * moved.addedMs) / moved.tasks)];
}
