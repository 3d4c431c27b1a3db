// Every millisecond of a run, in parts that add up to its duration.
import type { Operator, Query } from '../model/query';
import type { TaskTable } from '../model/tasks';
import type { Expression } from '../plan';
import type { Activity, StageActivity } from '../model/activity';
import { BORNE_BY_OPERATORS } from './activity';
import type { Run } from './run';
import { costOfStage, taskMsOf, type Cost } from './stage-cost';
import type { StageRun } from './stage-run';
import { timelineOf, type Gap } from './timeline';

export interface Part {
  activity: Activity;
  /** The wait. */
  wallMs: number;
  /** The bill: the time of the cores that it used or left idle. */
  coreMs: number;
  /** Spark timed it. Otherwise it is a share of a measured total. */
  measured: boolean;
  query: Query | null;
  /** A part has either a stage or a gap. */
  stage: StageRun | null;
  gap: Gap | null;
  operator: Operator | null;
  expression: Expression | null;
}

/** A smaller share of a stage is within the model's error, and goes to the larger ones. */
const LEAST_SHARE = 0.01;

// Costs and parts are written out field by field: V8 takes twenty times as long to spread one, and there are millions.
function scaledTo(costs: Cost[], totalMs: number): Cost[] {
  const scale = totalMs / taskMsOf(costs);
  return costs.map(({ operator, expression, activity, taskMs, measured }) => ({
    operator,
    expression,
    activity,
    taskMs: taskMs * scale,
    measured,
  }));
}

const ofWholeStage = (activity: StageActivity, taskMs: number): Cost => ({
  operator: null,
  expression: null,
  activity,
  taskMs,
  measured: true,
});

function busyMsAfterLastLaunch({ attempt, durationsMs, lastLaunchMs }: StageRun, { launchMs }: TaskTable): number {
  const { taskRows } = attempt;
  let busyMs = 0;
  for (let task = 0; task < taskRows.length; task++) {
    const ms = launchMs[taskRows[task]] + durationsMs[task] - lastLaunchMs;
    if (ms > 0) busyMs += ms;
  }
  return busyMs;
}

/** The cores that the stage left idle, in task time, by the reason. */
function idleCosts(stage: StageRun, idleMs: number, run: Run): Cost[] {
  if (!(idleMs > 0)) return [];
  const slots = run.slotsOf(stage);
  const used = Math.min(slots, stage.attempt.numTasks);
  // Until the last task is launched there is work for every core, so an idle one is waiting for the scheduler.
  const { lastLaunchMs } = stage;
  const tailBusyMs = stage.fromTasks(busyMsAfterLastLaunch);
  const tailIdleMs = Math.max(0, used * (stage.endMs - lastLaunchMs) - tailBusyMs);
  const costs = [
    ofWholeStage('too-few-tasks', (slots - used) * stage.wallMs),
    ofWholeStage('straggler', tailIdleMs),
    ofWholeStage('scheduling', used * stage.wallMs - stage.taskTimeMs - tailIdleMs),
  ].filter(({ taskMs }) => taskMs > 0);
  return scaledTo(costs.length > 0 ? costs : [ofWholeStage('scheduling', 1)], idleMs);
}

/** One cost for each operator, expression and activity. */
class Merged {
  /** Those of one operator or expression stay together. */
  readonly groups: Cost[][] = [];
  /** By operator first, since equal operators share their expressions. */
  private readonly byOwner = new Map<Operator | null, Map<Expression | null, Cost[]>>();

  add({ operator, expression }: Cost, activity: StageActivity, taskMs: number, measured: boolean): void {
    const ofOperator = this.byOwner.get(operator) ?? new Map<Expression | null, Cost[]>();
    let group = ofOperator.get(expression);
    if (!group) {
      this.groups.push((group = []));
      this.byOwner.set(operator, ofOperator.set(expression, group));
    }
    const same = group.find((cost) => cost.activity === activity);
    if (same) {
      same.taskMs += taskMs;
      same.measured &&= measured;
    } else group.push({ operator, expression, activity, taskMs, measured });
  }
}

function stageCosts(stage: StageRun, idleMs: number, run: Run): Cost[] {
  const costs = costOfStage(stage, run).costs.concat(idleCosts(stage, idleMs, run));
  const ofOperators = costs.filter(({ operator }) => operator !== null);
  const operatorsMs = taskMsOf(ofOperators);
  const large = ofOperators.filter(({ taskMs }) => taskMs >= LEAST_SHARE * operatorsMs);
  const bearers = large.length > 0 ? scaledTo(large, operatorsMs) : ofOperators;
  const merged = new Merged();
  for (const cost of bearers) merged.add(cost, cost.activity, cost.taskMs, cost.measured);
  for (const cost of costs) {
    const { operator, activity, taskMs, measured } = cost;
    if (operator !== null) continue;
    if (bearers.length === 0 || !BORNE_BY_OPERATORS.includes(activity)) merged.add(cost, activity, taskMs, measured);
    else {
      const scale = taskMs / taskMsOf(bearers);
      for (const bearer of bearers)
        merged.add(bearer, activity, bearer.taskMs * scale, measured && bearers.length === 1);
    }
  }
  return merged.groups.flat();
}

/** They add up to the stage's share of the run. Each core's moment is an equal part of the wall clock's. */
export function partsOfStage(stage: StageRun, run: Run): Part[] {
  const { wallMs, coreMs } = run.shared(timelineOf).shares.get(stage) ?? { wallMs: 0, coreMs: 0 };
  const idleMs = coreMs / Math.max(1, stage.attempt.taskCpus) - stage.taskTimeMs;
  const found = stageCosts(stage, idleMs, run);
  const costs = found.length > 0 ? found : [ofWholeStage('scheduling', 1)];
  const totalMs = taskMsOf(costs);
  return costs.map(({ activity, taskMs, measured, operator, expression }) => ({
    activity,
    wallMs: (wallMs * taskMs) / totalMs,
    coreMs: (coreMs * taskMs) / totalMs,
    measured,
    query: stage.query,
    stage,
    gap: null,
    operator,
    expression,
  }));
}

export function partOfGap(gap: Gap, run: Run): Part {
  const { activity, query, startMs, endMs } = gap;
  const [wallMs, coreMs] = [endMs - startMs, run.cores.coreMsDuring(gap)];
  return { activity, wallMs, coreMs, measured: true, query, stage: null, gap, operator: null, expression: null };
}

export function ledgerOf(run: Run): Part[] {
  return [
    ...run.shared(timelineOf).gaps.map((gap) => partOfGap(gap, run)),
    ...run.stages.flatMap((stage) => partsOfStage(stage, run)),
  ];
}
