import assert from 'node:assert/strict';
import { caveatKinds, compare, copy, scan, stage, twoCopies, type Run } from '../../builders/compared-runs';

describe('the verdict', () => {
  it('calls a change within 5% or one second no change', () => {
    assert.equal(compare(twoCopies(50, 50), twoCopies(50, 54)).verdict.kind, 'unchanged');
    assert.equal(compare(twoCopies(50, 50), twoCopies(50, 56)).verdict.kind, 'slower');
    assert.equal(compare(twoCopies(1, 1), twoCopies(1, 0.2)).verdict.kind, 'unchanged');
  });

  it('blames the driver for time outside stages', () => {
    assert.match(
      compare(twoCopies(), { ...twoCopies(), tailMs: 9000 }).verdict.details[0],
      /^Time outside stages .* 9.0 s/,
    );
  });

  for (const [what, after, kind] of [
    ['a failed job', { ...twoCopies(), stages: [stage(10), stage(1, { failureReason: 'boom' })] }, 'failed'],
    ['an exit code', { ...twoCopies(1, 1), exitCode: 1 }, 'failed'],
    ['a log without an end', { ...twoCopies(1, 1), complete: false }, 'unfinished'],
    ['a run that ends before its last write', { stages: [stage(10)], queries: [copy('orders', 'a', 0)] }, 'unfinished'],
    ['a log without a start', { ...twoCopies(1, 1), partial: true }, 'unfinished'],
    ['a run that ends before any work', { tailMs: 2000 }, 'unfinished'],
  ] as const) {
    it(`takes ${what} for no speed-up`, () => {
      const { verdict, durationChangeMs } = compare(twoCopies(), after as Run);
      assert.ok(durationChangeMs < 0);
      assert.equal(verdict.kind, kind);
      assert.doesNotMatch(verdict.headline, /faster/);
    });
  }

  it('takes a removed debugging action for a speed-up, and says that the work differs', () => {
    const before = { stages: [stage(10), stage(10)], queries: [copy('orders', 'a', 0), { plan: scan('visits', 1) }] };
    const comparison = compare(before, { stages: [stage(10)], queries: [copy('orders', 'a', 0)] });
    assert.deepEqual([comparison.verdict.kind, caveatKinds(comparison)], ['faster', ['work']]);
  });

  it('takes a last job that was cancelled for no failure', () => {
    const stages = [stage(10), stage(10, { failureReason: 'Job 1 cancelled part of cancelled job group' })];
    assert.equal(compare(twoCopies(), { ...twoCopies(), stages }).verdict.kind, 'unchanged');
  });

  it('takes an idle Databricks log, which never has an end, as whole', () => {
    const databricks = { complete: false, config: { 'spark.databricks.clusterUsageTags.clusterId': 'a' } };
    assert.equal(
      compare({ ...twoCopies(), ...databricks }, { ...twoCopies(5, 5), ...databricks }).verdict.kind,
      'faster',
    );
  });

  it('calls a run that now succeeds no slower than one that failed early', () => {
    assert.equal(compare({ ...twoCopies(1, 1), exitCode: 1 }, twoCopies()).verdict.kind, 'no-baseline');
  });
});
