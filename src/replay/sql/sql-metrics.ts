// Operator metrics, gathered as Spark's SQLAppStatusListener gathers them.
import { LIMITS } from '../../log/limits';
import type { OperatorMetric } from '../../model/query';
import { select } from '../../model/select';
import { IndexSet } from '../accounts/index-set';
import type { TaskEvent } from '../events/task-event';
import { Field } from '../events/task-record';

/** A stage's task count is only a claim, so no more than this is set aside before its tasks appear. */
const MAX_INITIAL_SLOTS = 1 << 20;

/** What one stage's tasks added to each accumulator: a slot for each task index, 0 until that task reports. */
export class StageUpdates {
  attemptId = 0;
  slots = new Map<number, Float64Array>();
  /** The accumulators of earlier attempts, which still tell which operators the stage ran. */
  readonly earlierIds = new Set<number>();
  /** The operations that made its RDDs, once it has been submitted. */
  scopes: string[] = [];
  /** How many unfinished queries list the stage. */
  users = 0;
  private readonly succeeded = new IndexSet();
  private slotCount = 0;
  /** Tasks report their accumulators in much the same order, so the last task's order saves most look-ups. */
  private recentIds: number[] = [];
  private recentSlots: Float64Array[] = [];

  constructor(public numTasks: number) {}

  beginAttempt(attemptId: number): void {
    if (attemptId === this.attemptId) return;
    for (const id of this.slots.keys()) this.earlierIds.add(id);
    this.attemptId = attemptId;
    this.slots = new Map();
    this.succeeded.clear();
    this.slotCount = 0;
    this.recentIds = [];
  }

  /** Later attempts of a task overwrite its slots, until one has succeeded. */
  record(event: TaskEvent): void {
    const { fields, pairs, pairsEnd } = event;
    const index = fields[Field.index];
    if (fields[Field.stageAttemptId] !== this.attemptId || index < 0 || index >= LIMITS.tasks) return;
    if (this.succeeded.has(index)) return;
    if (!fields[Field.failed] && !fields[Field.killed]) this.succeeded.add(index);
    if (index >= this.slotCount) this.grow(index);
    const { recentIds, recentSlots } = this;
    for (let at = event.pairsStart, position = 0; at < pairsEnd; at += 2) {
      const id = pairs[at];
      if (id < 0) continue;
      if (position >= recentIds.length || recentIds[position] !== id) {
        recentIds[position] = id;
        recentSlots[position] = this.slotsFor(id);
      }
      recentSlots[position++][index] = pairs[at + 1];
    }
  }

  private slotsFor(id: number): Float64Array {
    let slots = this.slots.get(id);
    if (!slots) this.slots.set(id, (slots = new Float64Array(this.slotCount)));
    return slots;
  }

  private grow(index: number): void {
    this.numTasks = Math.max(this.numTasks, index + 1);
    this.slotCount = Math.max(2 * this.slotCount, index + 1, Math.min(this.numTasks, MAX_INITIAL_SLOTS));
    for (const [id, slots] of this.slots) {
      const grown = new Float64Array(this.slotCount);
      grown.set(slots);
      this.slots.set(id, grown);
    }
    this.recentIds = [];
  }
}

/** Some of one accumulator's values, and how many further zeros go with them. */
interface Values {
  values: ArrayLike<number>;
  zeros: number;
}

let scratch = new Float64Array(0);

function summarise(sources: Values[], countZeros: boolean): { total: number; spread: OperatorMetric['spread'] } {
  const capacity = sources.reduce((sum, { values }) => sum + values.length, 0);
  if (scratch.length < capacity) scratch = new Float64Array(capacity);
  const positives = scratch;
  let count = 0;
  let zeros = 0;
  let total = 0;
  let min = Infinity;
  let max = 0;
  for (const source of sources) {
    const { values } = source;
    zeros += source.zeros;
    for (let position = 0; position < values.length; position++) {
      const value = values[position];
      if (value === 0) zeros++;
      // A negative value means that the task did not set the metric.
      if (value <= 0) continue;
      positives[count++] = value;
      total += value;
      if (value < min) min = value;
      if (value > max) max = value;
    }
  }
  if (!countZeros) zeros = 0;
  if (zeros + count === 0) return { total, spread: null };
  const rank = Math.floor((zeros + count) / 2) - zeros;
  const median = rank < 0 ? 0 : min === max ? min : select(positives.subarray(0, count), rank);
  return { total, spread: { min: zeros > 0 ? 0 : min, median, max } };
}

function sum(sources: Values[]): number {
  let total = 0;
  for (const { values } of sources)
    for (let position = 0; position < values.length; position++) total += values[position];
  return total;
}

/** Averages travel as integers, ten times their value. */
const AVERAGE_SCALE = 10;

/** All that a query's tasks and its driver reported, by accumulator. */
export class QueryUpdates {
  /** The scopes of each stage that ran but reported nothing, as when every task failed. */
  readonly silentStages = new Map<number, string[]>();
  private readonly sources = new Map<number, Values[]>();
  private readonly stageIds = new Map<number, number[]>();

  constructor(stages: Map<number, StageUpdates>, driverUpdates: Map<number, number[]>) {
    for (const [stageId, { slots, earlierIds, numTasks, scopes }] of stages) {
      if (slots.size + earlierIds.size === 0 && scopes.length > 0) this.silentStages.set(stageId, scopes);
      const onlyStage = [stageId];
      for (const id of earlierIds) this.addStage(id, onlyStage);
      for (const [id, all] of slots) {
        const values = all.length > numTasks ? all.subarray(0, numTasks) : all;
        append(this.sources, id, { values, zeros: numTasks - values.length });
        // Spark 2 reports -1 for operators that were shipped with a task but ran elsewhere.
        if (values[0] >= 0 || values.some((value) => value > 0)) this.addStage(id, onlyStage);
      }
    }
    for (const [id, values] of driverUpdates) append(this.sources, id, { values: Float64Array.from(values), zeros: 0 });
  }

  /** Accumulators of one stage share one list. */
  private addStage(accumulatorId: number, onlyStage: number[]): void {
    const known = this.stageIds.get(accumulatorId);
    if (!known || known.length === 1) this.stageIds.set(accumulatorId, known?.concat(onlyStage) ?? onlyStage);
    else known.push(onlyStage[0]);
  }

  stagesOf(accumulatorId: number): number[] | undefined {
    return this.stageIds.get(accumulatorId);
  }

  metric(accumulatorId: number, name: string, type: string): OperatorMetric {
    const sources = this.sources.get(accumulatorId);
    if (sources && (type === 'sum' || type === 'count')) return { name, type, total: sum(sources), spread: null };
    if (sources && (type === 'size' || type === 'timing' || type === 'nsTiming')) {
      return { name, type, ...summarise(sources, true) };
    }
    if (sources && (type === 'minimum' || type === 'maximum')) {
      return { name, type, total: null, spread: summarise(sources, false).spread };
    }
    const scaled = sources && type === 'average' ? summarise(sources, false).spread : null;
    const spread = scaled && {
      min: scaled.min / AVERAGE_SCALE,
      median: scaled.median / AVERAGE_SCALE,
      max: scaled.max / AVERAGE_SCALE,
    };
    return { name, type, total: null, spread };
  }
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
