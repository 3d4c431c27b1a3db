import type { Application } from '../model/application';
import type { Operator, Query } from '../model/query';
import { remembering } from '../model/remembering';
import type { StageAttempt } from '../model/stage';
import { kindSetOf, type Kind } from '../plan';
import { CoreTimeline } from './core-timeline';
import { coveredMs } from './intervals';
import { StageRun } from './stage-run';

/** An application's stages, cores and times, worked out once. */
export class Run {
  readonly durationMs: number;
  /** Wall-clock time during which some stage ran. Costs are judged against it, so an idle notebook hides nothing. */
  readonly busyMs: number;
  /** The driver runs the tasks, so only its heap counts. */
  readonly isLocal: boolean;
  readonly cores: CoreTimeline;
  /** Of the largest executor; all the cores where the log names no executor's. */
  readonly coresPerExecutor: number;
  /** The attempts that launched a task, by stage id and attempt. */
  readonly stages: StageRun[] = [];
  private readonly attemptsById = new Map<number, StageRun[]>();
  private readonly reusedIds = new Map<number, number>();
  private readonly listingJobIds: Set<number>;
  private readonly results = new Map<unknown, unknown>();

  constructor(readonly app: Application) {
    const queries = new Map(app.queries.map((query) => [query.id, query]));
    const operatorsOf = operatorFinder();
    for (const attempt of app.stages) {
      if (attempt.reusedStageId !== null) this.reusedIds.set(attempt.stageId, attempt.reusedStageId);
      if (!hasRun(attempt)) continue;
      const query = (attempt.queryId === null ? null : queries.get(attempt.queryId)) ?? null;
      const stage = new StageRun(app, attempt, query, query ? operatorsOf(query, attempt.stageId) : []);
      this.stages.push(stage);
      this.attemptsById.set(stage.id, this.attemptsOf(stage.id).concat(stage));
    }
    const listingJobs = app.jobs.filter(({ description }) => description?.startsWith('Listing leaf files'));
    this.listingJobIds = new Set(listingJobs.map(({ id }) => id));
    this.durationMs = Math.max(0, app.endMs - app.startMs);
    this.busyMs = coveredMs(this.stages);
    this.cores = new CoreTimeline(app);
    this.coresPerExecutor =
      app.executors.reduce((most, { cores }) => Math.max(most, cores), 0) || this.cores.peakDuring(app);
    this.isLocal =
      app.executors.every((executor) => executor.id === 'driver') &&
      /^local(\[|$)/.test(app.environment.spark['spark.master'] ?? 'local');
  }

  /** The attempts that ran a stage. A skipped stage gives those of the stage whose output it reused. */
  attemptsOf(stageId: number): StageRun[] {
    return this.attemptsById.get(stageId) ?? this.attemptsById.get(this.reusedIds.get(stageId) ?? -1) ?? [];
  }

  /** The stages that wrote the shuffles that it reads. */
  parentsOf(stage: StageRun): StageRun[] {
    return [...new Set(stage.attempt.parentIds.flatMap((id) => this.attemptsOf(id)))];
  }

  stagesOf(operator: Operator): StageRun[] {
    return operator.stageIds.flatMap((id) => this.attemptsById.get(id) ?? []);
  }

  stagesWith(...kinds: Kind[]): StageRun[] {
    const set = kindSetOf(kinds);
    return this.stages.filter((stage) => stage.hasAny(set));
  }

  /** Spark lists a table with many folders in a job of its own. */
  isListing({ attempt }: StageRun): boolean {
    return this.listingJobIds.has(attempt.jobIds[0]);
  }

  /** How many of the stage's tasks the cluster could run at once. */
  slotsOf(stage: StageRun): number {
    return Math.max(1, Math.floor(this.cores.peakDuring(stage) / Math.max(1, stage.attempt.taskCpus)));
  }

  /** Runs a module-level function once for this run, so that several rules can share one detector. */
  shared<Result>(compute: (run: this) => Result): Result {
    if (!this.results.has(compute)) this.results.set(compute, compute(this));
    return this.results.get(compute) as Result;
  }
}

/** For the pages, which ask one application many questions. */
export const runOf = remembering((app: Application) => new Run(app));

function hasRun(attempt: StageAttempt): boolean {
  return attempt.taskRows.length > 0 || attempt.firstTaskLaunchedMs !== null;
}

/** A larger plan is indexed by stage, and a smaller one searched. */
const MOST_SEARCHED_OPERATORS = 32;

/** By query too: a cached plan shows in several queries, each with its own operator ids. */
function operatorFinder(): (query: Query, stageId: number) => Operator[] {
  const indexOf = remembering(({ plan }: Query) => {
    const index = new Map<number, Operator[]>();
    for (const operator of plan.operators) {
      for (const id of operator.stageIds) if (!index.get(id)?.push(operator)) index.set(id, [operator]);
    }
    return index;
  });
  return (query, stageId) => {
    const { operators } = query.plan;
    if (operators.length > MOST_SEARCHED_OPERATORS) return indexOf(query).get(stageId) ?? [];
    const own = operators.filter(({ stageIds }) => stageIds.includes(stageId));
    return own.length === operators.length ? operators : own;
  };
}
