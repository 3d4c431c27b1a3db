import { wasHeardLately, type Application } from '../model/application';
import type { StageAttempt } from '../model/stage';
import { filledPart, type TaskFailure } from '../model/tasks';
import { countOf } from '../model/units';
import { Configuration } from './accounts/configuration';
import { droppedTaskEndsNotice, WHY_EVENTS_DROP } from './dropped-events';
import { Executors } from './accounts/executors';
import {
  instantOrNull,
  isObject,
  numberOf,
  numberOrNull,
  objectOf,
  objectsOf,
  textOrNull,
  type Json,
} from './events/json';
import { Queries, type LazyEvent } from './sql/queries';
import { whatWasRecorded } from './recorded';
import { Scheduler } from './accounts/scheduler';
import { Storage } from './accounts/storage';
import { Streams } from './accounts/streams';
import { readBlockUpdate, type BlockUpdate } from './events/block-update';
import { readTaskEvent, TaskEvent } from './events/task-event';
import { Field, TaskEventKind } from './events/task-record';
import { readTaskFailure } from './events/task-failure';
import { Tasks } from './accounts/tasks';

/** Events are named by their class, with or without its package. */
const shortName = (name: string): string =>
  name.slice(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1).replace(/^SparkListener/, '');

/** The same text, which V8 then compares with the cases of a `switch` by address and not by character. */
const asKey = (text: string): string => Object.keys({ [text]: 0 })[0];

const kindOf = ({ fields }: TaskEvent): TaskEventKind => fields[Field.kind];

/** In the year 2286. A plugin's event with a later time counts in microseconds or nanoseconds. */
const MAX_INSTANT_MS = 1e13;

/** Builds an `Application` from a log's events, in their order. */
export class Replay {
  /** Whether any event was one of Spark's. */
  sawEvent = false;
  private readonly configuration = new Configuration();
  private readonly executors = new Executors();
  private readonly scheduler = new Scheduler(this.configuration);
  private readonly tasks = new Tasks(this.scheduler, this.executors);
  private readonly storage = new Storage(this.executors);
  private readonly queries = new Queries(this.configuration);
  private readonly streams = new Streams();
  private readonly taskEvent = new TaskEvent();
  private readonly kinds = new Map<string, string>();
  private start: Json | null = null;
  private end: Json | null = null;
  private sparkVersion: string | null = null;
  private earliestMs = Infinity;
  private latestMs = 0;
  private nextRollover = 0;
  private missingRollovers = 0;
  private reachedAnotherApplication = false;

  /** `lacksParts` says that some of the log's files are missing or compacted. */
  constructor(private readonly lacksParts: boolean = false) {}

  apply(event: Json): void {
    const name = textOrNull(event.Event);
    if (name === null || this.reachedAnotherApplication) return;
    this.sawEvent ||= /spark|^DBCEvent/i.test(name);
    let kind = this.kinds.get(name);
    if (kind === undefined) this.kinds.set(name, (kind = asKey(shortName(name))));
    this.reachedAnotherApplication = this.beginsAnotherApplication(kind, event);
    if (this.reachedAnotherApplication) return;
    this.noteTimes(event);
    this.dispatch(kind, event);
  }

  /** `failure` is null for a start and for a success. */
  applyTask(event: TaskEvent, failure: TaskFailure | null): void {
    if (this.reachedAnotherApplication) return;
    this.sawEvent = true;
    if (kindOf(event) === TaskEventKind.START) {
      this.tasks.onStart(event);
    } else {
      this.tasks.onEnd(event, failure);
      this.queries.onTaskEnd(event);
    }
  }

  applyBlockUpdate(update: BlockUpdate): void {
    this.sawEvent = true;
    if (!this.reachedAnotherApplication) this.storage.onBlockUpdated(update);
  }

  /** Says how much of the log has been read, from which the room for its tasks is planned. */
  set fractionRead(fraction: number) {
    this.tasks.fractionRead = fraction;
  }

  applyAdaptiveUpdate(queryId: number, event: LazyEvent): void {
    this.sawEvent = true;
    if (!this.reachedAnotherApplication) this.queries.onAdaptiveUpdate(queryId, event);
  }

  /** The application so far. Its notices are only those about the events. */
  snapshot(fallbackName: string): Application {
    const { jobs, stages } = this.scheduler.snapshot();
    const executors = this.executors.snapshot();
    const queries = this.queries.snapshot(jobs);
    const start = this.start ?? {};
    const { environment } = this.configuration;
    const earliestMs = numberOrNull(Math.min(this.earliestMs, this.tasks.earliestMs)) ?? 0;
    const startMs = instantOrNull(start.Timestamp) ?? earliestMs;
    const latestMs = Math.max(this.latestMs, this.tasks.latestMs, this.streams.latestMs);
    const dropped = this.droppedEvents(stages);
    return {
      id: textOrNull(start['App ID'] ?? environment.spark['spark.app.id']) ?? fallbackName,
      attemptId: textOrNull(start['App Attempt ID']),
      name: textOrNull(start['App Name'] ?? environment.spark['spark.app.name']) ?? fallbackName,
      user: textOrNull(start.User),
      sparkVersion: this.sparkVersion,
      startMs,
      endMs: Math.max(startMs, instantOrNull(this.end?.Timestamp) ?? latestMs),
      complete: this.end !== null,
      alive: this.end === null && !this.reachedAnotherApplication && wasHeardLately(latestMs),
      partial: this.isPartial() || dropped.length > 0,
      exitCode: numberOrNull(this.end?.ExitCode),
      notices: [...this.notices(), ...dropped],
      recorded: whatWasRecorded({ stages, executors, queries }, this.storage.sawBlockUpdate),
      environment,
      jobs,
      stages,
      tasks: filledPart(this.tasks.table),
      executors,
      queries,
      cachedRdds: this.storage.snapshot(),
      streams: this.streams.snapshot(),
    };
  }

  private isPartial(): boolean {
    return this.start === null || this.lacksParts || this.missingRollovers > 0;
  }

  private notices(): string[] {
    const notices: string[] = [];
    if (!this.start) {
      notices.push('The log has no application start, so this is a partial view. Put all its parts in one folder.');
    } else if (this.missingRollovers > 0) {
      notices.push(`This rolled log lacks ${countOf(this.missingRollovers, 'part')}, so this is a partial view.`);
    }
    if (!this.end && !this.reachedAnotherApplication) {
      notices.push(
        'The log has no application end, so its duration runs to the last event. ' +
          'That is usual for a running application and on Databricks.',
      );
    }
    if (this.reachedAnotherApplication) notices.push('The file goes on with another application, which was skipped.');
    return notices;
  }

  /** What the events that are there prove to be missing. A log that lacks whole parts has said so already. */
  private droppedEvents(stages: StageAttempt[]): string[] {
    if (this.isPartial()) return [];
    const { endsWithoutStart, withoutStage } = this.tasks;
    const strays = withoutStage + this.scheduler.endsWithoutStart;
    const notices = [
      droppedTaskEndsNotice(stages),
      endsWithoutStart > 0 &&
        `The log has ${countOf(endsWithoutStart, 'task end')} without a start. As in the Spark UI, stages count them but not their metrics.`,
      strays > 0 && `The log has ${countOf(strays, 'event')} of stages whose start is missing.`,
    ].filter((notice) => typeof notice === 'string');
    if (notices.length === 0) return [];
    const isExcluded = this.configuration.excludesEvent('SparkListenerTaskEnd');
    return [[...notices, isExcluded ? 'spark.eventLog.excludedPatterns leaves them out.' : WHY_EVENTS_DROP].join(' ')];
  }

  /** As when two logs were joined with `cat`. */
  private beginsAnotherApplication(kind: string, event: Json): boolean {
    if (kind === 'LogStart') return this.end !== null;
    if (kind !== 'ApplicationStart' || this.start === null) return false;
    return event['App ID'] !== this.start['App ID'] || event['App Attempt ID'] !== this.start['App Attempt ID'];
  }

  private noteTimes(event: Json): void {
    const timed = isObject(event['Stage Info']) ? event['Stage Info'] : event;
    this.noteTime(event.Timestamp ?? event.time);
    this.noteTime(timed['Submission Time']);
    this.noteTime(timed['Completion Time']);
  }

  private noteTime(value: unknown): void {
    const ms = instantOrNull(value);
    if (ms === null || ms > MAX_INSTANT_MS) return;
    this.earliestMs = Math.min(this.earliestMs, ms);
    this.latestMs = Math.max(this.latestMs, ms);
  }

  private dispatch(kind: string, event: Json): void {
    switch (kind) {
      case 'TaskStart':
      case 'TaskEnd':
        return this.onTaskEvent(event);
      case 'LogStart':
      case 'DBCEventLoggingListenerMetadata':
        return this.onLogStart(event);
      case 'ApplicationStart':
        this.start = event;
        return this.updateLeniency();
      case 'ApplicationEnd':
        this.end = event;
        return;
      case 'EnvironmentUpdate':
        this.configuration.onEnvironmentUpdate(event);
        return this.updateLeniency();
      case 'ResourceProfileAdded':
        return this.configuration.onResourceProfileAdded(event);

      case 'JobStart':
        return this.queries.onJobStart(this.scheduler.onJobStart(event), event);
      case 'JobEnd':
        return this.scheduler.onJobEnd(event);
      case 'StageSubmitted':
        this.storage.onStageSubmitted(objectOf(event['Stage Info']));
        return this.queries.onStageSubmitted(this.scheduler.onStageSubmitted(event));
      case 'StageCompleted':
        return this.scheduler.onStageCompleted(event);

      case 'ExecutorAdded':
        return this.executors.onAdded(event);
      case 'BlockManagerAdded':
        return this.executors.onBlockManagerAdded(event);
      case 'ExecutorRemoved':
        this.storage.onExecutorRemoved(event);
        return this.executors.onRemoved(event);
      case 'ExecutorExcluded':
      case 'ExecutorBlacklisted':
      case 'NodeExcluded':
      case 'NodeBlacklisted':
        return this.executors.onExclusion(event, true);
      case 'ExecutorUnexcluded':
      case 'ExecutorUnblacklisted':
      case 'NodeUnexcluded':
      case 'NodeUnblacklisted':
        return this.executors.onExclusion(event, false);
      case 'StageExecutorMetrics':
        return this.executors.onMetrics(event['Executor ID'], event['Executor Metrics']);
      case 'ExecutorMetricsUpdate':
        for (const update of objectsOf(event['Executor Metrics Updated'])) {
          this.executors.onMetrics(event['Executor ID'], update['Executor Metrics']);
        }
        return;
      case 'BlockUpdated':
        return this.storage.onBlockUpdated(readBlockUpdate(event));
      case 'UnpersistRDD':
        return this.storage.onUnpersist(event);

      case 'SQLExecutionStart':
        return this.queries.onStart(event);
      case 'SQLAdaptiveExecutionUpdate':
        return this.queries.onAdaptiveUpdate(numberOf(event.executionId), () => event);
      case 'DriverAccumUpdates':
        return this.queries.onDriverUpdates(event);
      case 'SQLExecutionEnd':
        return this.queries.onEnd(event);

      case 'QueryStartedEvent':
        return this.streams.onStarted(event);
      case 'QueryProgressEvent':
        return this.streams.onProgress(event);
      case 'QueryTerminatedEvent':
        return this.streams.onTerminated(event);
    }
  }

  private onLogStart(event: Json): void {
    this.sparkVersion ??= textOrNull(event['Spark Version']);
    // Databricks begins each part with its number.
    const rollover = numberOrNull(event['Rollover Number']);
    if (rollover === null) return;
    this.missingRollovers += Math.max(0, rollover - this.nextRollover);
    this.nextRollover = rollover + 1;
    this.updateLeniency();
  }

  private updateLeniency(): void {
    this.tasks.lenient = this.isPartial() || this.configuration.excludesEvent('SparkListenerTaskStart');
  }

  private onTaskEvent(json: Json): void {
    if (!isObject(json['Task Info'])) return;
    const event = this.taskEvent;
    readTaskEvent(json, event);
    const failed = kindOf(event) === TaskEventKind.END && !event.fields[Field.succeeded];
    this.applyTask(event, failed ? readTaskFailure(objectOf(json['Task End Reason'])) : null);
  }
}
