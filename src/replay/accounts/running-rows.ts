import { TaskStatus, type TaskTable } from '../../model/tasks';

/** The rows of the tasks that have started and not ended, by task id. */
export class RunningRows {
  /** Spark numbers tasks as it launches them, so nearly every row follows from its id. These do not. */
  private readonly others = new Map<number, number>();

  constructor(private readonly table: TaskTable) {}

  add(taskId: number, row: number): void {
    if (row < 0 || row !== taskId - this.table.taskId[0]) this.others.set(taskId, row);
  }

  find(taskId: number): number | undefined {
    const { table, others } = this;
    if (others.size > 0 && others.has(taskId)) return others.get(taskId);
    const row = table.count > 0 ? (taskId - table.taskId[0]) | 0 : -1;
    if (row < 0 || row >= table.count) return undefined;
    return table.taskId[row] === taskId && table.status[row] === TaskStatus.RUNNING ? row : undefined;
  }

  /** The caller then gives the row its final status. */
  take(taskId: number): number | undefined {
    const row = this.find(taskId);
    if (this.others.size > 0) this.others.delete(taskId);
    return row;
  }
}
