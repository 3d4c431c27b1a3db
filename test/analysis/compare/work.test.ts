import assert from 'node:assert/strict';
import { operator, tasks } from '../../builders/application';
import { compare, copy, finding, groupsOf, scan, stage, write, type Run } from '../../builders/compared-runs';

describe('work and load', () => {
  /** Three copies. Each is given as its seconds, its CPU seconds, and its rows. */
  const copies = (...stages: number[][]): Run => ({
    stages: stages.map(([seconds, cpuSeconds = seconds, inputRecords = 1000]) => ({
      tasks: tasks(2, { durationMs: seconds * 1000, cpuTimeNs: cpuSeconds * 1e9, inputRecords }),
    })),
    queries: stages.map((_, stageId) => copy(['orders', 'visits', 'stock'][stageId], 'abc'[stageId], stageId)),
  });
  const usual = copies([30], [10], [10]);

  for (const [what, after, cause, differences] of [
    ['all stages slowed alike', copies([60], [20], [20]), 'load', []],
    ['one stage that waited off the CPU', copies([60, 30], [10], [10]), 'load', []],
    ['one stage that computed for longer', copies([60], [10], [10]), 'work', ['cpu']],
    ['more rows in every stage', copies([60, 60, 2000], [20, 20, 2000], [20, 20, 2000]), 'work', ['rows']],
    ['a few more rows on a much slower machine', copies([60], [20], [22, 22, 1100]), 'load', ['rows']],
    ['a new setting', { ...copies([60], [20], [20]), config: { 'spark.locality.wait': '30s' } }, 'setup', []],
    ['a pause in the driver', { ...usual, tailMs: 30_000 }, 'driver', []],
  ] as const) {
    it(`puts ${what} down to ${cause}`, () => {
      const { verdict, work, durationChangeMs, activities } = compare(usual, after as Run);
      assert.deepEqual([verdict.kind, work.cause, work.differences], ['slower', cause, differences]);
      assert.equal(work.changedWorkMs + work.driverMs + work.sameWorkMs, durationChangeMs);
      assert.equal(
        activities.reduce((sum, { changeMs }) => sum + changeMs, 0),
        durationChangeMs,
      );
    });
  }

  it('sees a changed expression, but not a changed id or date', () => {
    const filtered = (condition: string): Run => ({
      stages: [stage(10)],
      queries: [{ plan: write('a', 0, operator(`Filter ${condition}`, {}, scan('orders', 0))) }],
    });
    const differencesTo = (condition: string) =>
      compare(filtered('(day#1 = 2026-01-01)'), filtered(condition)).work.differences;
    assert.deepEqual(differencesTo('(day#72 = 2026-01-02)'), []);
    assert.deepEqual(differencesTo('(trim(day#1, None) = 2026-01-01)'), ['plan']);
  });

  it('calls no finding resolved, or its return a regression, when only the load changed', () => {
    const busy = { ...copies([60], [20], [20]), findings: [finding('straggler', [0]), finding('executor-idle', [])] };
    const calm = compare(busy, usual);
    assert.deepEqual(groupsOf(calm), ['undecided straggler', 'undecided executor-idle']);
    assert.doesNotMatch(calm.verdict.details.join(), /Stage 0/);
    assert.match(compare(usual, busy).introduced[0].note, /machine's load/);
  });

  it('credits a fix only with what it gained beyond the other stages', () => {
    const before = { ...copies([60], [20], [20]), findings: [finding('unpruned-scan', [0])] };
    const [inVain] = compare(before, copies([30, 30, 900], [10], [10])).resolved;
    assert.equal(inVain.savedNothing, true);
    assert.match(inVain.note, /1.0 min before and 30.0 s after, while unchanged work took about 50% less time/);
    assert.equal(compare(before, copies([10, 10, 300], [10], [10])).resolved[0].savedNothing, false);
  });

  it('says nothing of the work of a run that failed', () => {
    assert.equal(compare(usual, { ...usual, exitCode: 1 }).work, null);
  });
});
