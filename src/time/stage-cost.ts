// Splits a stage's task time by operator and by activity: what Spark measured first, and the rest by the model.
import type { Operator } from '../model/query';
import { exclusiveTimeMs, isKind, measure, nodeAs, type Expression } from '../plan';
import type { StageActivity } from '../model/activity';
import { isWrittenBy, modelStage, shuffleReadMs, shuffleWriteMs, type Modelled } from './operator-cost';
import type { Run } from './run';
import type { StageRun } from './stage-run';
import { clocksOf, type Clocks } from './task-clocks';

export interface Cost {
  /** Null for the stage as a whole. */
  operator: Operator | null;
  /** One of the operator's outputs, terms or functions; null for the operator itself. */
  expression: Expression | null;
  activity: StageActivity;
  taskMs: number;
  /** Spark timed it. Otherwise it is a share of a measured total. */
  measured: boolean;
}

export interface StageCost {
  /** They add up to the stage's task time. */
  costs: Cost[];
  /** How many times as long as the model the stage's predictable operators took. It prices what a fix would add. */
  slowness: number;
}

/** A predictable operator runs at most this much slower than the model. What is left goes to the open-ended ones. */
const MOST_SLOWNESS = 3;
/** When predictable operators take twice as long as the model, open-ended ones are taken to need 2³ times. */
const OPEN_ENDED_POWER = 3;
/** Reading or writing explains a wait down to this speed, and this delay for each file. */
const SLOWEST_STORE = { bytesPerMs: 1000, msPerFile: 1000 };

const sumOf = <Item>(items: Item[], valueOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueOf(item), 0);

export const taskMsOf = (costs: Cost[]): number => sumOf(costs, ({ taskMs }) => taskMs);

/** Scales the model to the time that there is to share. The open-ended pieces take most of the difference. */
function shareByModel(pieces: Modelled[], totalMs: number): { sharesMs: number[]; slowness: number } {
  const openMs = sumOf(pieces, ({ ms, isOpenEnded }) => (isOpenEnded ? ms : 0));
  const fixedMs = sumOf(pieces, ({ ms, isOpenEnded }) => (isOpenEnded ? 0 : ms));
  let [low, high] = [0, MOST_SLOWNESS];
  while (high - low > 1e-6) {
    const slowness = (low + high) / 2;
    if (fixedMs * slowness + openMs * slowness ** OPEN_ENDED_POWER > totalMs) high = slowness;
    else low = slowness;
  }
  const fixedScale = openMs > 0 ? low : totalMs / fixedMs;
  const openScale = (totalMs - fixedScale * fixedMs) / openMs;
  const sharesMs = pieces.map(({ ms, isOpenEnded }) => ms * (isOpenEnded ? openScale : fixedScale));
  return { sharesMs, slowness: pieces.length > 0 && low > 0 ? low : 1 };
}

function activityOf(operator: Operator | null): StageActivity {
  if (!operator) return 'io';
  if (isKind(operator, 'python')) return 'python';
  const scan = nodeAs(operator, 'scan');
  const readsOutside = scan !== null && scan.source !== 'range' && scan.source !== 'local' && scan.source !== 'rdd';
  return readsOutside || isKind(operator, 'write') ? 'io' : 'compute';
}

/** The longest that reading or writing could explain a wait. A database or a connector can take any time. */
function longestWaitMs(operator: Operator, { attempt }: StageRun): number {
  const scan = nodeAs(operator, 'scan');
  const write = nodeAs(operator, 'write');
  if (scan ? scan.source !== 'files' : write?.path === null) return Infinity;
  const files = measure(operator, scan ? 'filesRead' : 'filesWritten') ?? attempt.numTasks;
  const bytes = scan ? attempt.totals.inputBytes : attempt.totals.outputBytes;
  return bytes / SLOWEST_STORE.bytesPerMs + files * SLOWEST_STORE.msPerFile;
}

class Splitter {
  readonly costs: Cost[] = [];

  add(
    activity: StageActivity,
    taskMs: number,
    measured: boolean,
    operator: Operator | null = null,
    expression: Expression | null = null,
  ): void {
    if (taskMs > 0) this.costs.push({ operator, expression, activity, taskMs, measured });
  }

  /** Among `operators` by weight; for the stage as a whole when none has any. */
  share(
    activity: StageActivity,
    taskMs: number,
    measured: boolean,
    operators: readonly Operator[],
    weightOf: (operator: Operator) => number | null,
  ): void {
    const weights = operators.map((operator) => weightOf(operator) ?? 0);
    const total = sumOf(weights, (weight) => weight);
    if (total === 0) return this.add(activity, taskMs, measured, operators.length === 1 ? operators[0] : null);
    const isExact = measured && weights.filter(Boolean).length === 1;
    operators.forEach((operator, position) =>
      this.add(activity, (taskMs * weights[position]) / total, isExact, operator),
    );
  }
}

interface Timer {
  operator: Operator;
  ms: number;
  /** It covers all of the operator's work. */
  isWhole: boolean;
}

function timersOf(stage: StageRun): Timer[] {
  const plan = stage.query?.plan;
  return stage.operators.flatMap((operator) => {
    // A timer covers every stage that ran its operator.
    const ownsIt = operator.stageIds.length === 1 || (isKind(operator, 'exchange') && isWrittenBy(stage, operator));
    if (!plan || !ownsIt) return [];
    const wholeMs = exclusiveTimeMs(plan, operator);
    const ms = wholeMs ?? (isKind(operator, 'sort') ? measure(operator, 'sortMs') : null);
    return ms === null ? [] : [{ operator, ms, isWhole: wholeMs !== null }];
  });
}

function addClocks(splitter: Splitter, stage: StageRun, clocks: Clocks): void {
  const exchanges = stage.operatorsOf('exchange');
  const written = exchanges.find((exchange) => isWrittenBy(stage, exchange));
  const read = exchanges.filter((exchange) => exchange !== written);
  splitter.add('retries', clocks.wastedMs, true);
  splitter.add('scheduling', clocks.schedulingMs, true);
  splitter.add('gc', clocks.gcMs, true);
  splitter.share('shuffle-wait', clocks.fetchMs, true, read, (exchange) => measure(exchange, 'shuffleBytes'));
  splitter.add('io', clocks.shuffleWriteMs, true, written);
}

/** Adds the operators' own timers, and returns the time on and off the CPU that they leave. */
function addTimers(splitter: Splitter, stage: StageRun, timers: Timer[], clocks: Clocks): [number, number] {
  const { cpuMs, offCpuMs } = clocks;
  const totalMs = sumOf(timers, ({ ms }) => ms);
  const scale = Math.min(1, (cpuMs + offCpuMs) / totalMs) || 0;
  for (const { operator, ms } of timers) splitter.add(activityOf(operator), ms * scale, true, operator);
  const timedMs = totalMs * scale;
  // A timed scan holds its own waiting. Beside Python, nearly all the waiting is Python's.
  const mayWaitMs = stage.runsPython ? 0 : scale * sumOf(timers, ({ ms, isWhole }) => (isWhole ? ms : 0));
  const waitMs = Math.min(offCpuMs, Math.max(mayWaitMs, timedMs - cpuMs));
  return [Math.max(0, cpuMs - (timedMs - waitMs)), offCpuMs - waitMs];
}

/** Time off the CPU goes to Python, or else to reading and writing as far as they can explain it. */
function addWaiting(splitter: Splitter, stage: StageRun, untimed: Operator[], waitMs: number, run: Run): void {
  if (stage.runsPython) {
    const python = stage.operatorsOf('python');
    splitter.share('python', waitMs, false, python, (one) => measure(one, 'pythonMs') ?? measure(one, 'rows'));
    return;
  }
  const { inputBytes, outputBytes } = stage.attempt.totals;
  const stores = untimed.filter((operator) => activityOf(operator) === 'io');
  const movesData = stage.operators.length === 0 && inputBytes + outputBytes > 0;
  const explainedMs = movesData ? waitMs : sumOf(stores, (store) => longestWaitMs(store, stage));
  const ioMs = Math.min(waitMs, explainedMs);
  splitter.share('io', ioMs, false, stores, (store) => Math.min(longestWaitMs(store, stage), stage.taskTimeMs));
  splitter.add(run.isListing(stage) ? 'listing' : 'off-cpu', waitMs - ioMs, true);
}

/** Spilled bytes are compressed, written and read back as shuffled ones are, but no row is partitioned. */
function spillMsOf({ attempt }: StageRun, pieces: Modelled[], cpuMs: number): number {
  const { diskSpilledBytes } = attempt.totals;
  const modelMs = shuffleWriteMs(0, diskSpilledBytes) + shuffleReadMs(0, diskSpilledBytes);
  // Without a plan, the stage's other work is unknown, and taken to be no less than the spill.
  const otherMs = pieces.length > 0 ? sumOf(pieces, ({ ms }) => ms) : modelMs;
  return Math.min(modelMs, (cpuMs * modelMs) / (modelMs + otherMs) || 0);
}

function splitStage(stage: StageRun, run: Run): StageCost {
  const splitter = new Splitter();
  const clocks = stage.fromTasks(clocksOf);
  addClocks(splitter, stage, clocks);
  const timers = timersOf(stage);
  const [cpuMs, waitMs] = addTimers(splitter, stage, timers, clocks);
  const timed = new Set(timers.flatMap(({ operator, isWhole }) => (isWhole ? operator : [])));
  const untimed = stage.operators.filter((operator) => !timed.has(operator));
  addWaiting(splitter, stage, untimed, waitMs, run);

  const pieces = modelStage(stage, untimed);
  const spillMs = spillMsOf(stage, pieces, cpuMs);
  splitter.share('spill', spillMs, false, stage.operators, (operator) => measure(operator, 'spillBytes'));
  const { sharesMs, slowness } = shareByModel(pieces, cpuMs - spillMs);
  pieces.forEach(({ operator, expression }, position) =>
    splitter.add(activityOf(operator), sharesMs[position], false, operator, expression),
  );
  if (pieces.length === 0) splitter.add(run.isListing(stage) ? 'listing' : 'compute', cpuMs - spillMs, true);
  return { costs: splitter.costs, slowness };
}

const knownCosts = (): Map<StageRun, StageCost> => new Map();

export function costOfStage(stage: StageRun, run: Run): StageCost {
  const known = run.shared(knownCosts);
  const cost = known.get(stage) ?? splitStage(stage, run);
  known.set(stage, cost);
  return cost;
}
