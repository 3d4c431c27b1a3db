// Reads task starts and successful task ends straight from the bytes, many times faster than JSON.parse.
// wasm/task-scanner.ts does the matching; this side teaches it the steps, and hands out what it found.
import { parseJsonLine } from '../../log/json-line';
import { NEWLINE } from '../../log/lines';
import { loadWasm } from '../../log/wasm';
import { copyInto } from './copy';
import { LineShapes, type Step } from './line-shapes';
import { FIELD_COUNT, type TaskEvent } from './task-event';
import { Head, Hole } from './task-record';

/** A stretch of a log whose task lines have been turned into numbers. */
export interface Scanned {
  /** The whole lines that are still text. */
  lines: Uint8Array;
  /** One row after another, as `Head` describes them. */
  tasks: Float64Array;
  texts: string[];
}

/** Reads the row at `start`, and returns where the next begins. */
export function unpackTask({ tasks, texts }: Scanned, start: number, event: TaskEvent): number {
  const { fields } = event;
  const first = start + Head.length;
  for (let field = 0; field < FIELD_COUNT; field++) fields[field] = tasks[first + field];
  event.executorId = texts[tasks[start + Head.executorId] | 0];
  event.host = texts[tasks[start + Head.host] | 0];
  event.texts = texts;
  event.pairs = tasks;
  event.pairsStart = first + FIELD_COUNT;
  return (event.pairsEnd = event.pairsStart + 2 * (tasks[start + Head.pairCount] | 0));
}

type Globals =
  'INPUT_BYTES' | 'STEP_BYTES' | 'INPUT' | 'LINES' | 'TASKS' | 'TEXTS' | 'linesEnd' | 'tasksEnd' | 'textCount';

interface Matcher extends Record<Globals, { value: number }> {
  begin(fieldCount: number): number;
  addStep(length: number, hole: Hole, field: number, constant: number, quoted: boolean): number;
  addBranch(from: number, to: number): number;
  scan(length: number): void;
}

/** So much is scanned at once, which stays in the processor's cache. */
const WINDOW_BYTES = 256 * 1024;
/** These keep a log whose lines never repeat from filling memory and slowing the scan. */
const MAX_STEPS = 50_000;
const MAX_BRANCHES = 256;

const TASK_LINE = /^\{ ?"Event" ?: ?"SparkListenerTask(?:Start"|End".{0,200}?"Reason" ?: ?"Success")/;
const TASK_LINE_HEAD_BYTES = 256;

export class TaskScanner {
  private static ofThread: TaskScanner | undefined;
  private readonly matcher = loadWasm<Matcher>('task-scanner', { 'task-scanner': { learn: this.learn.bind(this) } });
  private readonly shapes = new LineShapes();
  private readonly steps = new Map([[this.matcher.begin(FIELD_COUNT), this.shapes.start]]);
  private readonly addresses = new Map<Step, number>();
  private readonly memory = Buffer.from(this.matcher.memory.buffer);
  private isFull = false;
  /** The line that was last asked about, as Latin-1; null when it cannot be learnt from. */
  private lesson: { start: number; line: string | null } | null = null;

  /** One scanner serves every log that a thread reads, since they share most of what it learns. */
  static shared(): TaskScanner {
    if (!this.ofThread || this.ofThread.isFull) this.ofThread = new TaskScanner();
    return this.ofThread;
  }

  /** `lines` ends with a newline. Each result is overwritten by the next scan. */
  *scan(lines: Buffer): Iterable<Scanned> {
    for (let start = 0; start < lines.length;) {
      const last = start + WINDOW_BYTES - 1;
      const end = last >= lines.length ? lines.length : Math.max(start, lines.lastIndexOf(NEWLINE, last) + 1);
      const window = lines.subarray(start, end > start ? end : lines.indexOf(NEWLINE, last) + 1);
      yield window.length > this.matcher.INPUT_BYTES.value
        ? { lines: window, tasks: new Float64Array(0), texts: [] }
        : this.scanWindow(window);
      start += window.length;
    }
  }

  private scanWindow(window: Buffer): Scanned {
    const { matcher, memory } = this;
    this.lesson = null;
    copyInto(memory, matcher.INPUT.value, window);
    matcher.scan(window.length);
    const spans = new Uint32Array(memory.buffer, matcher.TEXTS.value, 2 * matcher.textCount.value);
    const texts: string[] = [];
    for (let at = 0; at < spans.length; at += 2)
      texts.push(memory.toString('utf8', spans[at], spans[at] + spans[at + 1]));
    const tasksStart = matcher.TASKS.value;
    return {
      lines: memory.subarray(matcher.LINES.value, matcher.linesEnd.value),
      tasks: new Float64Array(memory.buffer, tasksStart, (matcher.tasksEnd.value - tasksStart) / 8),
      texts,
    };
  }

  private learn(previousAddress: number, lineStart: number, at: number): number {
    const previous = this.steps.get(previousAddress);
    if (!previous || this.isFull || previous.next.size >= MAX_BRANCHES) return 0;
    if (this.lesson?.start !== lineStart) this.lesson = { start: lineStart, line: this.lessonAt(lineStart) };
    const step = this.lesson.line === null ? null : this.shapes.stepAfter(previous, this.lesson.line, at - lineStart);
    if (!step || previous.next.has(step)) return 0;
    previous.next.add(step);
    const address = this.addresses.get(step) ?? this.install(step);
    this.isFull = !address || !this.matcher.addBranch(previousAddress, address) || this.steps.size >= MAX_STEPS;
    return address;
  }

  private install(step: Step): number {
    const { text, hole, quoted, keys } = step;
    const peak = hole === Hole.PEAK && keys[1];
    const [field, constant] =
      peak === false ? [step.field, step.constant] : [text.lastIndexOf(`"${peak}"`) + 1, peak.length];
    const address = this.matcher.addStep(text.length, hole, field, constant, quoted);
    if (!address) return 0;
    this.memory.write(text, address + this.matcher.STEP_BYTES.value, 'latin1');
    this.addresses.set(step, address);
    this.steps.set(address, step);
    return address;
  }

  private lessonAt(start: number): string | null {
    const { memory } = this;
    const end = memory.indexOf(NEWLINE, start) + 1;
    if (!TASK_LINE.test(memory.toString('latin1', start, Math.min(end, start + TASK_LINE_HEAD_BYTES)))) return null;
    const line = memory.toString('latin1', start, end);
    return parseJsonLine(line) === undefined ? null : line;
  }
}
