import type { Query } from '../../model/query';
import type { Job, StageAttempt } from '../../model/stage';
import type { Configuration } from '../accounts/configuration';
import {
  isObject,
  listOf,
  numberOf,
  numberOrNull,
  numbersOf,
  objectOf,
  objectsOf,
  textOf,
  textOrNull,
  type Json,
} from '../events/json';
import { OperatorTexts } from './operator-texts';
import { buildPlan } from './plan';
import { append, QueryUpdates, StageUpdates } from './sql-metrics';
import type { TaskEvent } from '../events/task-event';
import { Field } from '../events/task-record';

/** Gives an adaptive update's event, or null when its line turns out to be broken. */
export type LazyEvent = () => Json | null;

/** What only an unfinished query needs. */
interface Progress {
  /** The event that holds the plan in force. */
  planEvent: Json;
  /** The newest adaptive updates, unparsed: a query can have hundreds, of which only the last matters. */
  laterPlans: LazyEvent[];
  stages: Map<number, StageUpdates>;
  driverUpdates: Map<number, number[]>;
}

const planInfoOf = (event: Json): Json | null => (isObject(event.sparkPlanInfo) ? event.sparkPlanInfo : null);

export class Queries {
  private readonly queries = new Map<number, Query>();
  private readonly running = new Map<number, Progress>();
  private readonly stageUpdates = new Map<number, StageUpdates>();
  private readonly texts = new OperatorTexts();
  /** Before Spark 3.4 a query's end does not say whether it failed. */
  private readonly endedWithoutVerdict = new Set<number>();

  constructor(private readonly configuration: Configuration) {}

  onStart(event: Json): void {
    const id = numberOf(event.executionId);
    const rootId = numberOrNull(event.rootExecutionId) ?? id;
    this.queries.set(id, {
      id,
      rootId: rootId < 0 ? id : rootId,
      description: textOf(event.description),
      details: textOf(event.details),
      status: 'RUNNING',
      errorMessage: null,
      submittedMs: numberOf(event.time),
      completedMs: null,
      jobIds: [],
      configOverrides: this.configuration.overrides(objectOf(event.modifiedConfigs)),
      plan: buildPlan(null, null, this.texts),
      initialPlan: null,
      planText: '',
    });
    this.running.set(id, { planEvent: event, laterPlans: [], stages: new Map(), driverUpdates: new Map() });
  }

  onAdaptiveUpdate(id: number, event: LazyEvent): void {
    const progress = this.running.get(id);
    // The one before the last stands in if the last is broken.
    if (progress) progress.laterPlans = [...progress.laterPlans.slice(-1), event];
  }

  onDriverUpdates(event: Json): void {
    const progress = this.running.get(numberOf(event.executionId));
    if (!progress) return;
    for (const update of listOf(event.accumUpdates)) {
      const pair = numbersOf(update);
      if (pair.length === 2) append(progress.driverUpdates, pair[0], pair[1]);
    }
  }

  onEnd(event: Json): void {
    const id = numberOf(event.executionId);
    const query = this.queries.get(id);
    const progress = this.running.get(id);
    if (!query || !progress) return;
    const errorMessage = textOrNull(event.errorMessage);
    if (errorMessage === null) this.endedWithoutVerdict.add(id);
    query.errorMessage = errorMessage || null;
    query.status = errorMessage ? 'FAILED' : 'COMPLETED';
    query.completedMs = numberOf(event.time);
    this.updatePlan(query, progress);
    this.running.delete(id);
    for (const [stageId, updates] of progress.stages) if (--updates.users === 0) this.stageUpdates.delete(stageId);
  }

  onJobStart(job: Job, event: Json): void {
    const query = job.queryId === null ? undefined : this.queries.get(job.queryId);
    if (!query) return;
    query.jobIds.push(job.id);
    query.configOverrides = { ...job.configOverrides, ...query.configOverrides };
    const progress = this.running.get(query.id);
    for (const info of objectsOf(event['Stage Infos'])) {
      const stageId = numberOf(info['Stage ID']);
      if (!progress || progress.stages.has(stageId)) continue;
      const updates = this.stageUpdates.get(stageId) ?? new StageUpdates(numberOf(info['Number of Tasks']));
      updates.users++;
      this.stageUpdates.set(stageId, updates);
      progress.stages.set(stageId, updates);
    }
  }

  onStageSubmitted(stage: StageAttempt): void {
    const updates = this.stageUpdates.get(stage.stageId);
    if (!updates) return;
    updates.beginAttempt(stage.attemptId);
    updates.scopes = stage.rdds.map(({ scope }) => scope).filter((scope) => scope !== null);
  }

  onTaskEnd(event: TaskEvent): void {
    this.stageUpdates.get(event.fields[Field.stageId])?.record(event);
  }

  snapshot(jobs: Job[]): Query[] {
    const failedJobs = new Map(jobs.filter(({ status }) => status === 'FAILED').map((job) => [job.queryId, job]));
    const queries = [...this.queries.values()].map((query): Query => {
      const progress = this.running.get(query.id);
      if (progress) this.updatePlan(query, progress);
      const failedJob = this.endedWithoutVerdict.has(query.id) ? failedJobs.get(query.id) : undefined;
      const verdict = failedJob && ({ status: 'FAILED', errorMessage: failedJob.failureReason } as const);
      return { ...query, jobIds: query.jobIds.slice(), ...verdict };
    });
    return queries.sort((a, b) => a.id - b.id);
  }

  private updatePlan(query: Query, progress: Progress): void {
    for (const parse of progress.laterPlans.splice(0).reverse()) {
      const event = parse();
      if (!event) continue;
      query.initialPlan ??= buildPlan(planInfoOf(progress.planEvent), null, this.texts);
      progress.planEvent = event;
      break;
    }
    const updates = new QueryUpdates(progress.stages, progress.driverUpdates);
    query.plan = buildPlan(planInfoOf(progress.planEvent), updates, this.texts);
    query.planText = textOf(progress.planEvent.physicalPlanDescription);
  }
}
