// Matches lines against the steps that src/replay/events/line-shapes.ts has learnt, many bytes at a time. Every byte
// of a line is checked, and a line that is not recognised in full stays text. In AssemblyScript.
import { Field, Head, Hole, TaskEventKind } from '../src/replay/events/task-record';

/** Asks for the step that the line takes at `at`, after `previous`. 0 when there is none. */
declare function learn(previous: usize, lineStart: usize, at: usize): usize;

/** The most that one call scans. */
export const INPUT_BYTES: usize = 1 << 20;
const STEPS_BYTES: usize = 8 << 20;
const TEXT_SLOTS: usize = 1 << 12;
/** Loads may reach past the end of a region. */
const SLACK_BYTES: usize = 64;
/** No value takes fewer than four bytes of a line, and none makes more than twenty-four of output. */
const GROWTH: usize = 6;

// Set aside from the start: once any wasm memory has grown, V8 checks every typed array of the thread at every use.
export const INPUT = memory.data(i32(INPUT_BYTES + SLACK_BYTES));
export const LINES = memory.data(i32(INPUT_BYTES + SLACK_BYTES));
export const TASKS = memory.data(i32(GROWTH * INPUT_BYTES));
/** The start and the length of each text that the tasks refer to. */
export const TEXTS = memory.data(i32(GROWTH * INPUT_BYTES));
const TEXTS_BY_HASH = memory.data(4 * i32(TEXT_SLOTS));
const STEPS = memory.data(i32(STEPS_BYTES + SLACK_BYTES));

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const QUOTE: u8 = 0x22;
const MINUS: u8 = 0x2d;
const ZERO: u8 = 0x30;
const BACKSLASH: u8 = 0x5c;
const TILDE: u8 = 0x7e;
const EACH_BYTE = u64(0x01010101) * 0x100000001;
/** Up to here, an integer is the same double that JSON.parse gives. */
const MAX_EXACT_DIGITS: usize = 15;

/** Some fixed text, which follows this struct, and the value after it. */
@unmanaged
class Step {
  length: usize;
  hole: i32;
  /** For a peak, these two are where its name begins in the text, and its length. */
  field: usize;
  constant: usize;
  quoted: bool;
  /** The step that followed this one last, and all that ever have. */
  likely: usize;
  branches: usize;
}
export const STEP_BYTES: usize = 32;
/** So much of a step's text is compared at once. */
const STRIDE_BYTES: usize = 32;

@unmanaged
class Branch {
  step: usize;
  next: usize;
}

let fieldCount: usize = 0;
let stepsEnd: usize = STEPS;
let firstStep: usize = 0;
export let linesEnd: usize = LINES;
export let tasksEnd: usize = TASKS;
export let textCount: usize = 0;

/** Returns the step before a line's first. */
export function begin(fields: usize): usize {
  fieldCount = fields;
  return (firstStep = addStep(0, Hole.CONSTANT, 0, 0, false));
}

function allocate(bytes: usize): usize {
  if (stepsEnd + bytes > STEPS + STEPS_BYTES) return 0;
  const address = stepsEnd;
  stepsEnd += (bytes + 7) & ~7;
  return address;
}

/** The caller writes the text. 0 when there is no room. */
export function addStep(length: usize, hole: i32, field: usize, constant: usize, quoted: bool): usize {
  const address = allocate(STEP_BYTES + ((length + STRIDE_BYTES - 1) & ~(STRIDE_BYTES - 1)));
  if (!address) return 0;
  const step = changetype<Step>(address);
  step.length = length;
  step.hole = hole;
  step.field = field;
  step.constant = constant;
  step.quoted = quoted;
  step.likely = step.branches = 0;
  return address;
}

/** False when there is no room. */
export function addBranch(from: usize, to: usize): bool {
  const address = allocate(offsetof<Branch>());
  if (!address) return false;
  changetype<Branch>(address).step = to;
  changetype<Branch>(address).next = changetype<Step>(from).branches;
  changetype<Step>(from).branches = address;
  return true;
}

function isEqual(left: usize, right: usize, length: usize): bool {
  for (; length > 16; left += 16, right += 16, length -= 16) {
    if (v128.any_true(v128.xor(v128.load(left), v128.load(right)))) return false;
  }
  return (~i8x16.bitmask(i8x16.eq(v128.load(left), v128.load(right))) & ((1 << i32(length)) - 1)) === 0;
}

/** Zeros pad a step's text, and match any byte. */
function differences(text: v128, input: v128): v128 {
  return i8x16.min_u(v128.xor(text, input), text);
}

function hasText(step: Step, at: usize): bool {
  let offset: usize = 0;
  do {
    const text = changetype<usize>(step) + offset;
    const first = differences(v128.load(text, STEP_BYTES), v128.load(at + offset));
    const second = differences(v128.load(text, STEP_BYTES + 16), v128.load(at + offset, 16));
    if (v128.any_true(v128.or(first, second))) return false;
  } while ((offset += STRIDE_BYTES) < step.length);
  return true;
}

function matches(step: Step, at: usize): bool {
  if (!hasText(step, at)) return false;
  if (step.quoted || step.hole > Hole.PEAK) return true;
  const byte = load<u8>(at + step.length);
  return u32(byte) - ZERO < 10 || byte === MINUS;
}

/** Finds or learns the next step, when it is not the one that came last time. */
function branch(step: Step, lineStart: usize, at: usize): usize {
  for (let address = step.branches; address; address = changetype<Branch>(address).next) {
    const next = changetype<Branch>(address).step;
    if (matches(changetype<Step>(next), at)) return (step.likely = next);
  }
  if (at === lineStart && !namesTask(lineStart)) return 0;
  const learnt = learn(changetype<usize>(step), lineStart, at);
  return learnt && matches(changetype<Step>(learnt), at) ? (step.likely = learnt) : 0;
}

/** Spares other events the call to `learn`. Up to three spaces may stand in `{"Event":"SparkListenerTask`. */
function namesTask(lineStart: usize): bool {
  const TASK: u32 = 0x6b736154;
  for (let at = lineStart + 23; at <= lineStart + 26; at++) if (load<u32>(at) === TASK) return true;
  return false;
}

/** The top bit of the first byte that is no digit, and perhaps of later ones. */
function nonDigits(word: u64): u64 {
  const offsets = word ^ (EACH_BYTE * ZERO);
  return ((offsets + EACH_BYTE * (0x80 - 10)) | offsets) & (EACH_BYTE * 0x80);
}

function digitsEnd(at: usize): usize {
  let others: u64;
  while (!(others = nonDigits(load<u64>(at)))) at += 8;
  return at + usize(ctz(others) >> 3);
}

/** One to eight digits, added up in pairs, fours and eights. */
function shortInteger(at: usize, count: usize): u64 {
  let value = (load<u64>(at) << (64 - 8 * u64(count))) & (u64(0x0f0f0f0f) * 0x100000001);
  value = (value * 10 + (value >> 8)) & (u64(0x00ff00ff) * 0x100000001);
  value = (value * 100 + (value >> 16)) & (u64(0xffff) * 0x100000001);
  return (value * 10000 + (value >> 32)) & 0xffffffff;
}

function integerAt(at: usize, count: usize): f64 {
  if (count <= 8) return f64(i32(shortInteger(at, count)));
  return f64(i64(shortInteger(at, count - 8) * 100_000_000 + shortInteger(at + count - 8, 8)));
}

/** Where the closing quote is. 0 for anything but plain ASCII. */
function textEnd(at: usize): usize {
  let count: i32;
  do {
    const bytes = v128.load(at);
    // Bytes above 127 are negative.
    const odd = v128.or(i8x16.lt_s(bytes, i8x16.splat(SPACE)), i8x16.gt_s(bytes, i8x16.splat(TILDE)));
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(BACKSLASH)));
    count = ctz(i8x16.bitmask(v128.or(odd, marks)) | 0x10000);
    at += count;
  } while (count === 16);
  return load<u8>(at) === QUOTE ? at : 0;
}

function nextLine(at: usize): usize {
  let ends: i32;
  while (!(ends = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(NEWLINE))))) at += 16;
  return at + ctz(ends) + 1;
}

/** Equal texts mostly share a number. A slot that is stale, or taken by another, costs only a second entry. */
function numberOfText(start: usize, length: usize): usize {
  let hash = u32(length);
  let at = start;
  for (; at + 4 <= start + length; at += 4) hash = rotl(hash, 7) * 31 + load<u32>(at);
  for (; at < start + length; at++) hash = hash * 31 + load<u8>(at);
  const slot = TEXTS_BY_HASH + 4 * (usize((hash * 0x9e3779b1) >>> 16) & (TEXT_SLOTS - 1));
  const known = load<usize>(slot);
  const entry = TEXTS + 8 * known;
  if (known < textCount && load<usize>(entry, 4) === length && isEqual(load<usize>(entry), start, length)) return known;
  store<usize>(TEXTS + 8 * textCount, start);
  store<usize>(TEXTS + 8 * textCount, length, 4);
  store<usize>(slot, textCount);
  return textCount++;
}

/** Appends the line's event to the tasks, and returns the start of the next line. 0 when it is not recognised. */
function scanLine(lineStart: usize): usize {
  const head = tasksEnd;
  const fields = head + 8 * Head.length;
  const firstPair = fields + 8 * fieldCount;
  for (let field = head; field < firstPair; field += 16) v128.store(field, i32x4.splat(0));
  store<f64>(head, -1, 8 * Head.executorId);
  let pair = firstPair;
  // Most accumulators are passed over, so an id is read only once its update is.
  let idStart: usize = 0;
  let idDigits: usize = 0;
  let step = changetype<Step>(firstStep);
  let at = lineStart;
  while (step.hole !== Hole.END_OF_LINE) {
    let next = step.likely;
    if (!next || !matches(changetype<Step>(next), at)) next = branch(step, lineStart, at);
    if (!next) return 0;
    step = changetype<Step>(next);
    at += step.length;
    const hole = step.hole;

    if (hole <= Hole.PEAK) {
      let first = at;
      at = digitsEnd(first);
      const negative = at === first && load<u8>(first) === MINUS;
      if (negative) at = digitsEnd(++first);
      const count = at - first;
      if (step.quoted) {
        // Some plugins log their accumulators as text, such as "00:00:01.500".
        if (load<u8>(at) !== QUOTE || !count) {
          if (!(at = textEnd(at))) return 0;
          continue;
        }
      } else if (!count || (load<u8>(first) === ZERO) & (count > 1)) {
        return 0;
      }
      if (hole === Hole.IGNORED) continue;
      if (count > MAX_EXACT_DIGITS) return 0;
      if (hole === Hole.ACCUMULATOR_ID) {
        if (negative) return 0;
        idStart = first;
        idDigits = count;
        continue;
      }
      let value = integerAt(first, count);
      if (negative) value = -value;
      if (hole === Hole.FIELD) {
        store<f64>(fields + 8 * step.field, value);
      } else if (hole === Hole.UPDATE || value > 0) {
        const name = next + STEP_BYTES + step.field;
        store<f64>(
          pair,
          hole === Hole.UPDATE ? integerAt(idStart, idDigits) : f64(~i32(numberOfText(name, step.constant))),
        );
        store<f64>(pair, value, 8);
        pair += 16;
      }
    } else if (hole === Hole.CONSTANT) {
      store<f64>(fields + 8 * step.field, f64(step.constant));
    } else if (hole !== Hole.END_OF_LINE) {
      const end = textEnd(at);
      if (!end || (end === at && hole === Hole.EXECUTOR_ID)) return 0;
      store<f64>(head + 8 * (hole === Hole.HOST ? Head.host : Head.executorId), f64(numberOfText(at, end - at)));
      at = end;
    }
  }
  const kind = load<f64>(fields, 8 * Field.kind);
  const isWhole = kind === TaskEventKind.START || (kind !== 0 && load<f64>(fields, 8 * Field.succeeded) !== 0);
  if (!isWhole || load<f64>(head, 8 * Head.executorId) < 0) return 0;
  store<f64>(head, f64(linesEnd - LINES), 8 * Head.position);
  store<f64>(head, f64((pair - firstPair) >> 4), 8 * Head.pairCount);
  tasksEnd = pair;
  return at;
}

/** Sorts the first `length` bytes of the input, which end with a newline, into tasks and lines. */
export function scan(length: usize): void {
  linesEnd = LINES;
  tasksEnd = TASKS;
  textCount = 0;
  // Text 0 stands for a host that is not named.
  numberOfText(INPUT, 0);
  for (let start = INPUT; start < INPUT + length;) {
    let next = scanLine(start);
    if (!next) {
      next = nextLine(start);
      memory.copy(linesEnd, start, next - start);
      linesEnd += next - start;
    }
    start = next;
  }
}
