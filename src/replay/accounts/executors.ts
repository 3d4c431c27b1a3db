import type { Executor } from '../../model/executor';
import { instantOrNull, numberOf, numbersByName, objectOf, textOf, textOrNull, type Json } from '../events/json';

interface ExecutorState {
  /** Its position in `Application.executors`. */
  index: number;
  executor: Executor;
  peaks: Map<string, number>;
}

function blankExecutor(id: string, host: string, addedMs: number | null): Executor {
  return {
    id,
    host,
    cores: 0,
    addedMs,
    removedMs: null,
    removalReason: null,
    isActive: true,
    excluded: false,
    maxMemoryBytes: 0,
    memoryUsedBytes: 0,
    peakMemoryUsedBytes: 0,
    diskUsedBytes: 0,
    totalTasks: 0,
    activeTasks: 0,
    completedTasks: 0,
    failedTasks: 0,
    totalDurationMs: 0,
    totalGcTimeMs: 0,
    totalInputBytes: 0,
    totalShuffleReadBytes: 0,
    totalShuffleWriteBytes: 0,
    peakMetrics: {},
  };
}

/** The row to which Spark adds a task; null once the executor is removed. */
export function liveRow({ executor }: ExecutorState): Executor | null {
  return executor.isActive ? executor : null;
}

export function raisePeak({ peaks }: ExecutorState, name: string, value: number): void {
  if (value > (peaks.get(name) ?? 0)) peaks.set(name, value);
}

export class Executors {
  private readonly byId = new Map<string, ExecutorState>();

  find(id: string): ExecutorState | undefined {
    return this.byId.get(id);
  }

  /** An executor that only tasks mention has no `addedMs`. */
  mention(id: string, host: string): ExecutorState {
    return this.byId.get(id) ?? this.add(id, host);
  }

  /** Apart from `mention`, which every task calls: V8 cannot optimise this once a total has outgrown a small integer. */
  private add(id: string, host: string): ExecutorState {
    const state = { index: this.byId.size, executor: blankExecutor(id, host, null), peaks: new Map<string, number>() };
    this.byId.set(id, state);
    return state;
  }

  onAdded(event: Json): void {
    const info = objectOf(event['Executor Info']);
    const state = this.mention(textOf(event['Executor ID']), textOf(info.Host));
    const { id, isActive, addedMs } = state.executor;
    // Spark counts from zero for an executor that it did not know, or had removed.
    if (!isActive || addedMs === null) state.executor = blankExecutor(id, '', numberOf(event.Timestamp));
    state.executor.host = textOf(info.Host);
    state.executor.cores = numberOf(info['Total Cores']);
  }

  onBlockManagerAdded(event: Json): void {
    const manager = objectOf(event['Block Manager ID']);
    const id = textOf(manager['Executor ID']);
    const state = this.mention(id, textOf(manager.Host));
    if (state.executor.addedMs === null) {
      state.executor = blankExecutor(id, textOf(manager.Host), numberOf(event.Timestamp));
    }
    // A lost executor's block manager can register again as it dies. That does not bring the executor back.
    if (state.executor.isActive) state.executor.maxMemoryBytes = numberOf(event['Maximum Memory']);
  }

  onRemoved(event: Json): void {
    const state = this.byId.get(textOf(event['Executor ID']));
    const row = state && liveRow(state);
    if (!row) return;
    row.isActive = false;
    row.removedMs = instantOrNull(event.Timestamp);
    row.removalReason = textOrNull(event['Removed Reason']);
  }

  onExclusion(event: Json, excluded: boolean): void {
    for (const { executor } of this.byId.values()) {
      const named = executor.id === event.executorId || executor.host === event.hostId;
      if (named && executor.isActive) executor.excluded = excluded;
    }
  }

  onMetrics(executorId: unknown, metrics: unknown): void {
    const state = this.byId.get(textOf(executorId));
    if (!state) return;
    for (const [name, value] of Object.entries(numbersByName(metrics))) raisePeak(state, name, value);
  }

  snapshot(): Executor[] {
    return [...this.byId.values()].map(({ executor, peaks }) => ({
      ...executor,
      activeTasks: executor.isActive ? Math.max(0, executor.activeTasks) : 0,
      peakMetrics: Object.fromEntries(peaks),
    }));
  }
}
