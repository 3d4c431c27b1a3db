import assert from 'node:assert/strict';
import { compare, copy, finding, groupsOf, stage, twoCopies } from '../../builders/compared-runs';

describe('findings across two runs', () => {
  /** Its setting is what a fix would change. */
  const withFindings = (run, ...findings) => ({ ...run, findings, config: { 'spark.x.fault': findings[0].id } });

  it('remain when their stage has a new id, and are new in another query', () => {
    const swapped = { stages: [stage(10), stage(10)], queries: [copy('visits', 'b', 0), copy('orders', 'a', 1)] };
    const before = withFindings(twoCopies(), finding('spill', [0]));
    assert.deepEqual(groupsOf(compare(before, withFindings(swapped, finding('spill', [1])))), ['remaining spill']);
    assert.deepEqual(groupsOf(compare(before, { ...swapped, findings: [finding('spill', [0])] })), [
      'resolved spill',
      'introduced spill',
    ]);
  });

  it('are not new when they were a symptom, nor resolved when they became one', () => {
    const folded = withFindings(
      twoCopies(),
      finding('shuffle-skew', [0], { symptoms: [{ rule: 'spill', stageIds: [0] }] }),
    );
    const alone = withFindings(twoCopies(), finding('spill', [0]));
    assert.deepEqual(groupsOf(compare(folded, alone)), ['resolved shuffle-skew', 'remaining spill']);
    assert.deepEqual(groupsOf(compare(alone, folded)), ['introduced shuffle-skew', 'remaining spill']);
  });

  it('say whether their going saved time', () => {
    const before = withFindings(twoCopies(), finding('spill', [0]));
    const inVain = compare(before, twoCopies(9.9, 5));
    assert.deepEqual([inVain.resolved[0].savedNothing, inVain.resolved[0].changeMs], [true, -100]);
    assert.match(inVain.verdict.details[0], /spill finding is gone, but removing it saved no time/);
    assert.equal(compare(before, twoCopies(6, 10)).resolved[0].savedNothing, false);
  });

  it('are not said to have saved nothing when the second run had more to read', () => {
    const reading = (inputRecords) => ({ stages: [{ tasks: [{ durationMs: 5000, inputRecords }] }] });
    const before = withFindings(reading(100), finding('spill', [0]));
    assert.deepEqual(
      [100, 200].map((rows) => compare(before, reading(rows)).resolved[0].savedNothing),
      [true, false],
    );
  });

  it('are undecided where the second run failed first or recorded too little', () => {
    const before = withFindings(twoCopies(), finding('spill', [0]), finding('gc-pressure', [1]));
    const failed = { ...twoCopies(), stages: [stage(10), stage(1, { failureReason: 'boom' })] };
    assert.deepEqual(groupsOf(compare(before, failed)), ['resolved spill', 'undecided gc-pressure']);
    assert.deepEqual(groupsOf(compare(before, { ...twoCopies(), skippedRules: ['spill'] })), [
      'resolved gc-pressure',
      'undecided spill',
    ]);
  });
});
