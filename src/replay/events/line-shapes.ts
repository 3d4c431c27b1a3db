// Task lines are most of a log, and differ from each other only in their values. This file learns the text
// between the values from lines that JSON.parse has accepted; the scanner matches later lines against it.
import { accumulableRole, FIELD_SOURCES } from './task-event';
import { Field, Hole } from './task-record';

/** Some fixed text and the value after it. */
export interface Step {
  /** As Latin-1. */
  text: string;
  hole: Hole;
  field: number;
  constant: number;
  /** The JSON keys that lead to the value. */
  keys: string[];
  /** For each object along `keys`, the keys that it has had so far. */
  siblings: string[][];
  /** The value is in quotes, so the next step's text begins with the closing one. */
  quoted: boolean;
  /** The name of the accumulable that was passed last. */
  accumulable: string;
  /** The steps that have followed this one. */
  next: Set<Step>;
}

type Meaning = Pick<Step, 'hole'> & Partial<Pick<Step, 'field' | 'constant'>>;

// Neither can occur in a key, since we learn only from text without escapes.
const ITEM = '\t';
const pathOf = (keys: string[]): string => keys.join('\n');

const SOURCES = new Map(FIELD_SOURCES.map((source) => [pathOf(source.keys), source]));
const accumulablePath = (key: string): string => pathOf(['Task Info', 'Accumulables', ITEM, key]);
const [ID, NAME, UPDATE] = ['ID', 'Name', 'Update'].map(accumulablePath);
const TEXT_HOLES = new Map<string, Hole>([
  [pathOf(['Task Info', 'Executor ID']), Hole.EXECUTOR_ID],
  [pathOf(['Task Info', 'Host']), Hole.HOST],
]);
/** Keys whose strings change from task to task, and which we do not need. */
const VARYING_TEXT = new Set(['Value', 'Block ID', 'Host Name']);

const TOKEN = /[ \t\r,]*(?:("[^"\\]*")[ \t]*:|([{[\]}\n])|("[^"\\]*"|[\w.+-]+))/y;
const INTEGER = /^-?\d+$/;
const ZERO = /^(?:0|"0")$/;
/** Half of a line's values are always zero. Each stays in the fixed text until a line has another value there. */
const SAY_NOTHING_AT_ZERO = [Hole.IGNORED, Hole.FIELD, Hole.PEAK];

type Place = Pick<Step, 'keys' | 'siblings' | 'quoted' | 'accumulable'>;

function createStep(text: string, { hole, field = 0, constant = 0 }: Meaning, place: Place): Step {
  return { text, hole, field, constant, ...place, next: new Set() };
}

/** `'text'` keeps the value as part of the fixed text; null leaves the line to the general parser. */
function meaningOf(keys: string[], token: string, name: string | null): Meaning | 'text' | null {
  const path = pathOf(keys);
  const quoted = token.startsWith('"');
  const isNumber = INTEGER.test(token);
  const source = SOURCES.get(path);
  if (source?.choices) {
    const constant = source.choices.findIndex((choice) => choice !== null && JSON.stringify(choice) === token);
    return constant < 0 ? null : { hole: Hole.CONSTANT, field: source.field, constant };
  }
  if (source) return isNumber ? { hole: Hole.FIELD, field: source.field } : null;
  if (path === ID) return isNumber ? { hole: Hole.ACCUMULATOR_ID } : null;
  if (path === UPDATE) {
    if (name === null) return null;
    const role = accumulableRole(name);
    if (role === 'ignored') return isNumber || quoted ? { hole: Hole.IGNORED } : 'text';
    if (!isNumber && !quoted) return null;
    return role === 'peak' ? { hole: Hole.FIELD, field: Field.accumulatedPeakBytes } : { hole: Hole.UPDATE };
  }
  if (keys.length === 2 && keys[0] === 'Task Executor Metrics') return isNumber ? { hole: Hole.PEAK } : null;
  const textHole = TEXT_HOLES.get(path);
  if (textHole !== undefined) return quoted ? { hole: textHole } : null;
  const varies = isNumber ? path !== NAME : quoted && VARYING_TEXT.has(keys[keys.length - 1]);
  return varies ? { hole: Hole.IGNORED } : 'text';
}

/**
 * A graph of steps. Two steps are joined only where both stand at the same JSON path, so every walk from
 * `start` to the end of a line spells valid JSON, whichever lines its steps were learnt from.
 */
export class LineShapes {
  readonly start = createStep('', { hole: Hole.CONSTANT }, { keys: [], siblings: [], quoted: false, accumulable: '' });
  private readonly steps = new Map<string, Step>();

  /** The step that `line`, which is valid JSON read as Latin-1, takes at `offset`; null if it has none. */
  stepAfter(previous: Step, line: string, offset: number): Step | null {
    // The scanner took the beginning of a value such as 1.5 for all of it.
    if (previous !== this.start && !/[\s",\]}]/.test(line[offset])) return null;
    const keys = [...previous.keys];
    const siblings = [...previous.siblings];
    // An update is understood only in Spark's order, directly after its accumulable's id and name.
    let followsId = previous.hole === Hole.ACCUMULATOR_ID;
    let name: string | null = null;
    TOKEN.lastIndex = offset + Number(previous.quoted);
    for (let match = TOKEN.exec(line); match; match = TOKEN.exec(line)) {
      const [, key, mark, value] = match as (string | undefined)[];
      let meaning: Meaning | 'text' | null = 'text';
      if (key) {
        const depth = keys.length - 1;
        // JSON.parse keeps only the last of two equal keys, as when a cut line runs into another.
        if (siblings[depth].includes(key)) return null;
        siblings[depth] = [...siblings[depth], key];
        keys[depth] = key.slice(1, -1);
      } else if (value) {
        meaning = meaningOf(keys, value, name);
      } else if (mark === '\n') {
        meaning = { hole: Hole.END_OF_LINE };
      } else if (mark === '{' || mark === '[') {
        keys.push(ITEM);
        siblings.push([]);
      } else {
        keys.pop();
        siblings.pop();
      }
      if (mark) [followsId, name] = [false, null];
      if (value && followsId && pathOf(keys) === NAME) name = value.slice(1, -1);
      if (meaning === null) return null;
      if (meaning === 'text' || (ZERO.test(value ?? '') && SAY_NOTHING_AT_ZERO.includes(meaning.hole))) continue;

      const hole = meaning.hole === Hole.CONSTANT ? '' : (value ?? '');
      const quoted = hole.startsWith('"');
      const text = line.slice(offset, TOKEN.lastIndex - hole.length + Number(quoted));
      // The accumulable's name is here only to keep the choice of next steps small.
      const accumulable = keys.length === 4 ? (name ?? previous.accumulable) : '';
      const identity = [accumulable, meaning.hole, pathOf(previous.keys), text].join('\0');
      const step = this.steps.get(identity) ?? createStep(text, meaning, { keys, siblings, quoted, accumulable });
      this.steps.set(identity, step);
      return step;
    }
    return null;
  }
}
