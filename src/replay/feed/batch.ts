import { copyInto } from '../events/copy';
import type { Scanned } from '../events/task-scanner';

/** A stretch of a log: whole lines as they are, or after the scanner. */
export type Batch = Scanned | { lines: Uint8Array; tasks: null };

export const batchOfLines = (lines: Uint8Array): Batch => ({ lines, tasks: null });

export const bytesOf = ({ lines, tasks }: Batch): number => lines.byteLength + (tasks?.byteLength ?? 0);

export function copyBatch(batch: Batch): Batch {
  const lines = new Uint8Array(batch.lines);
  return batch.tasks ? { lines, tasks: batch.tasks.slice(), texts: batch.texts } : batchOfLines(lines);
}

/** Memory that two threads share, filled with some batches and then sent as one message. */
export class Parcel {
  private readonly memory: Buffer;
  private batches: Batch[] = [];
  private end = 0;

  constructor(bytes: number) {
    this.memory = Buffer.from(new SharedArrayBuffer(bytes));
  }

  get isEmpty(): boolean {
    return this.batches.length === 0;
  }

  /** False when there is no room. */
  add(batch: Batch): boolean {
    if (this.end + bytesOf(batch) + 8 > this.memory.length) return false;
    if (!batch.tasks) {
      this.batches.push(batchOfLines(this.append(batch.lines)));
      return true;
    }
    const { byteOffset } = this.append(
      new Uint8Array(batch.tasks.buffer, batch.tasks.byteOffset, batch.tasks.byteLength),
    );
    const tasks = new Float64Array(this.memory.buffer, byteOffset, batch.tasks.length);
    this.batches.push({ lines: this.append(batch.lines), tasks, texts: batch.texts });
    return true;
  }

  /** The batches are views of this parcel's memory. */
  take(): Batch[] {
    this.end = 0;
    return this.batches.splice(0);
  }

  private append(bytes: Uint8Array): Uint8Array {
    const start = this.end;
    copyInto(this.memory, start, bytes);
    this.end = Math.ceil((start + bytes.length) / 8) * 8;
    return new Uint8Array(this.memory.buffer, start, bytes.length);
  }
}
