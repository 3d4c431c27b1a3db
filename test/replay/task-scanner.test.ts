import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readTaskEvent, TaskEvent } from '../../src/replay/events/task-event';
import { Field, TaskEventKind } from '../../src/replay/events/task-record';
import { TaskScanner, unpackTask } from '../../src/replay/events/task-scanner';
import { task } from '../builders/events';
import { decompressed, REAL_LOGS } from '../log/real-logs';

function contentOf({ fields, executorId, host, pairs, pairsStart, pairsEnd, texts }) {
  const [updates, peaks] = [[], {}];
  for (let at = pairsStart; at < pairsEnd; at += 2) {
    if (pairs[at] >= 0) updates.push([pairs[at], pairs[at + 1]]);
    else peaks[texts[~pairs[at]]] = pairs[at + 1];
  }
  return { fields: [...fields], place: [executorId, host], updates, peaks };
}

/** Says whether the scanner took the line, having checked that the general parser then reads the same. */
function scansAsParsed(scanner, line) {
  const bytes = Buffer.from(`${line}\n{}\n`);
  const [scanned] = scanner.scan(bytes);
  // A change may have made two lines of one.
  if (scanned.tasks.length === 0) assert.ok(bytes.equals(scanned.lines));
  if (scanned.tasks.length === 0 || scanned.tasks[0] > 0) return false;
  const next = bytes.indexOf('\n') + 1;
  assert.ok(bytes.subarray(next).equals(scanned.lines));
  const [event, parsed] = [new TaskEvent(), new TaskEvent()];
  assert.equal(unpackTask(scanned, 0, event), scanned.tasks.length);
  readTaskEvent(JSON.parse(bytes.toString('utf8', 0, next)), parsed);
  assert.deepEqual(contentOf(event), contentOf(parsed));
  assert.ok(parsed.fields[Field.kind] === TaskEventKind.START || parsed.fields[Field.succeeded]);
  return true;
}

function placesIn(value, places = []) {
  for (const key of Object.keys(value)) {
    places.push([value, key]);
    if (typeof value[key] === 'object' && value[key] !== null) placesIn(value[key], places);
  }
  return places;
}

describe('the task scanner', () => {
  const taskLines = [];
  const position = fc.noBias(fc.nat(1_000_000));

  before(async () => {
    for (const bytes of Object.values(REAL_LOGS)) {
      const lines = (await decompressed(bytes)).toString().split('\n');
      taskLines.push(...lines.filter((line) => /^\{"Event":"SparkListenerTask(Start|End)"/.test(line)));
    }
  });

  it('takes every start and successful end that Spark wrote, and no failure', () => {
    const scanner = new TaskScanner();
    const left = taskLines.filter((line) => !scansAsParsed(scanner, line));
    assert.ok(left.length > 0 && left.length < taskLines.length);
    assert.deepEqual(
      left,
      taskLines.filter((line) => /"Reason":"(?!Success)/.test(line)),
    );
  });

  it('takes other spacing and line ends', () => {
    const line = JSON.stringify(task(1, { updates: { 4: 5 } })[1], null, 1).replace(/\n */g, ' ');
    assert.ok(scansAsParsed(new TaskScanner(), `${line}\r`));
  });

  it('passes over accumulators that hold text', () => {
    const scanner = new TaskScanner();
    for (const text of ['12', '00:00:01.500', '', '-', '007', '-3']) {
      assert.ok(scansAsParsed(scanner, JSON.stringify(task(1, { updates: { 4: text } })[1])), text);
    }
  });

  it('reads a value that was zero in the lines that it learnt from, and a zero after that', () => {
    const scanner = new TaskScanner();
    for (const value of [0, 0, 7, 0, 10, -1]) {
      const line = JSON.stringify(task(1, { peaks: { JVMHeapMemory: value } })[1]);
      assert.ok(scansAsParsed(scanner, line.replace(/("JVM GC Time":)\d+/, `$1${value}`)), String(value));
    }
  });

  it('reads integers of every length exactly, or leaves them', () => {
    const scanner = new TaskScanner();
    for (let digits = 1; digits <= 18; digits++) {
      for (const text of ['9'.repeat(digits), '123456789012345678'.slice(0, digits), `-1${'0'.repeat(digits - 1)}`]) {
        assert.equal(scansAsParsed(scanner, JSON.stringify(task(1, { updates: { 4: text } })[1])), digits <= 15, text);
      }
    }
  });

  it('keeps order and every line across its windows, with lines too long to scan among them', () => {
    const other = (bytes) => JSON.stringify({ Event: 'Other', text: 'x'.repeat(bytes) });
    const lines = Array.from({ length: 3000 }, (_, id) =>
      id % 500 === 7 ? other(id * 600) : JSON.stringify(task(id, { executor: `executor-${id}` })[1]),
    );
    const event = new TaskEvent();
    const found = [];
    for (const scanned of new TaskScanner().scan(Buffer.from(`${lines.join('\n')}\n`))) {
      let position = 0;
      const addLines = (end) => {
        if (end > position) found.push(Buffer.from(scanned.lines.subarray(position, end - 1)).toString());
        position = end;
      };
      for (let at = 0; at < scanned.tasks.length;) {
        addLines(scanned.tasks[at]);
        at = unpackTask(scanned, at, event);
        found.push(event.executorId);
      }
      addLines(scanned.lines.length);
    }
    assert.deepEqual(
      found,
      lines.map((line, id) => (id % 500 === 7 ? line : `executor-${id}`)),
    );
  });

  /** One scanner sees all the lines, so that what it learnt from one meets the next. */
  function assertAgreement(lineFrom, changes) {
    const scanner = new TaskScanner();
    const taken = [];
    const property = fc.property(position, changes, (pick, change) => {
      taken.push(scansAsParsed(scanner, lineFrom(taskLines[pick % taskLines.length], change)));
    });
    fc.assert(property, { seed: 9, numRuns: 2500 });
    const share = taken.filter(Boolean).length / taken.length;
    assert.ok(share > 0.02 && share < 0.98, `both ways were tried: ${share}`);
  }

  it('agrees with the general parser on events whose fields were changed, moved or dropped', () => {
    const integer = fc.oneof(fc.integer(), fc.maxSafeInteger());
    const known = fc.constantFrom(
      'ANY',
      'Success',
      'driver',
      '007',
      'internal.metrics.x',
      'peakExecutionMemory',
      'é',
      1e21,
      0.5,
    );
    const value = fc.oneof(
      integer,
      integer.map(String),
      known,
      fc.string({ unit: 'binary' }),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const change = fc.tuple(position, fc.constantFrom('replace', 'replace', 'move', 'drop'), value);
    assertAgreement(
      (line, changes) => {
        const event = JSON.parse(line);
        const places = placesIn(event);
        for (const [pick, action, replacement] of changes) {
          const [holder, key] = places[pick % places.length];
          const old = holder[key];
          if (action !== 'replace') delete holder[key];
          if (action !== 'drop') holder[key] = action === 'move' ? old : replacement;
        }
        return JSON.stringify(event);
      },
      fc.array(change, { minLength: 1, maxLength: 4 }),
    );
  });

  it('agrees with the general parser on lines whose bytes were changed', () => {
    const inserted = fc.constantFrom(
      '',
      '0',
      '7',
      'x',
      '-',
      '.',
      'e',
      '"',
      '\\',
      ',',
      '{',
      '}',
      ']',
      ' ',
      '\n',
      '\t',
      '\0',
      'é',
    );
    // Half of the changes fall beside a value, where the scanner makes its decisions.
    const change = fc.tuple(position, fc.boolean(), fc.nat(2), inserted);
    assertAgreement((line, [pick, besideValue, removed, text]) => {
      const anywhere = pick % line.length;
      const at = besideValue ? line.indexOf(':', anywhere) + 1 + (pick % 3) : anywhere;
      return line.slice(0, at) + text + line.slice(at + removed);
    }, change);
  });

  it('agrees with the general parser on a line that was cut and continued by another', () => {
    assertAgreement(
      (line, [pick, other]) => {
        const second = taskLines[other % taskLines.length];
        return (
          line.slice(0, line.indexOf(',', pick % line.length)) +
          second.slice(second.indexOf(',', other % second.length))
        );
      },
      fc.tuple(position, position),
    );
  });
});
