import assert from 'node:assert/strict';
import { operator } from '../../builders/application';
import { compare, copy, finding, groupsOf, scan, stage, twoCopies, write } from '../../builders/compared-runs';

const exchange = (from, to, child) =>
  operator('Exchange hashpartitioning(store_id#1, 200)', { stageIds: [from, to] }, child);

const pairsOf = ({ stages }) =>
  stages.map(({ before, after }) => `${before?.stageId ?? '-'}>${after?.stageId ?? '-'}`).sort();

describe('matching two runs', () => {
  it('follows the data when queries change places', () => {
    const swapped = { stages: [stage(10), stage(4)], queries: [copy('visits', 'b', 0), copy('orders', 'a', 1)] };
    const comparison = compare(twoCopies(), swapped);
    assert.deepEqual(pairsOf(comparison), ['0>1', '1>0']);
    assert.match(comparison.verdict.details[0], /^Stage 0 → 1 \(Scan orders → write a\) went from 10.0 s to 4.0 s/);
    assert.deepEqual(comparison.plans, []);
  });

  it('reports the stage that a broadcast removed, and the changed plan', () => {
    const keys = '[store_id#1], [store_id#2], Inner';
    const merged = operator(
      `SortMergeJoin ${keys}`,
      {},
      exchange(0, 2, scan('orders', 0)),
      exchange(1, 2, scan('stores', 1)),
    );
    const broadcast = operator(
      `BroadcastHashJoin ${keys}`,
      {},
      scan('orders', 1),
      operator('BroadcastExchange', {}, scan('stores', 0)),
    );
    const comparison = compare(
      { stages: [stage(10), stage(1), stage(12, { parentIds: [0, 1] })], queries: [{ plan: write('out', 2, merged) }] },
      { stages: [stage(1), stage(13)], queries: [{ plan: write('out', 1, broadcast) }] },
    );
    assert.deepEqual(pairsOf(comparison), ['0>-', '1>0', '2>1']);
    assert.deepEqual(comparison.plans[0].removedOperators, [
      'SortMergeJoin on store_id',
      'Exchange by store_id into 200 partitions ×2',
    ]);
    assert.deepEqual(comparison.plans[0].addedOperators, ['BroadcastHashJoin on store_id', 'BroadcastExchange']);
    assert.match(comparison.verdict.details[0], /Stage 0 .* is gone/);
  });

  it('ignores dates in the names of tables and applications', () => {
    const on = (day) => ({
      name: `load ${day}`,
      stages: [stage(5)],
      queries: [copy(`orders_${day}`, `out_${day}`, 0)],
    });
    const comparison = compare(on('2026-01-01'), on('2026-01-02'));
    assert.deepEqual([comparison.verdict.kind, pairsOf(comparison), comparison.plans], ['unchanged', ['0>0'], []]);
  });

  it('matches stages without a plan by their call, wherever its line moved', () => {
    const comparison = compare(
      { stages: [stage(5, { name: 'reduceByKey at job.py:7' }), stage(2, { name: 'collect at job.py:9' })] },
      {
        stages: [
          stage(1, { name: 'count at job.py:3' }),
          stage(5, { name: 'reduceByKey at job.py:9' }),
          stage(2, { name: 'collect at job.py:11' }),
        ],
      },
    );
    assert.deepEqual(pairsOf(comparison), ['->0', '0>1', '1>2']);
  });

  it('pairs the passes of a long loop in order, and accounts for the stages that it leaves out', () => {
    const loop = (passes) => ({
      stages: Array.from({ length: passes }, () => stage(1)),
      queries: Array.from({ length: passes }, (_, pass) => copy('orders', 'a', pass)),
    });
    const { stages, otherStages, outsideStages, durationChangeMs, plans } = compare(loop(700), loop(1000));
    assert.deepEqual([stages.length, otherStages.count], [200, 800]);
    assert.equal(
      stages.reduce((sum, { changeMs }) => sum + changeMs, otherStages.changeMs + outsideStages.changeMs),
      durationChangeMs,
    );
    assert.deepEqual(
      plans.map(({ count, beforeId, afterId }) => [count, beforeId, afterId]),
      [[300, null, 700]],
    );
  });

  it('calls runs on other data unrelated, even under one name, and resolves nothing', () => {
    const other = { stages: [stage(2)], queries: [copy('logs', 'c', 0)], findings: [finding('spill', [0])] };
    const comparison = compare({ ...twoCopies(), findings: [finding('shuffle-skew', [0])] }, other);
    assert.equal(comparison.verdict.kind, 'unrelated');
    assert.deepEqual(groupsOf(comparison), ['undecided shuffle-skew', 'undecided spill']);
    assert.deepEqual(comparison.stages, []);
  });

  it('takes neither a shared table nor the name of a shell for the same job', () => {
    const report = (name, key) => ({
      name,
      stages: [stage(5)],
      queries: [{ plan: operator(`HashAggregate(keys=[${key}#1])`, {}, scan('orders', 0)) }],
    });
    assert.equal(compare(report('a', 'store'), report('b', 'day')).verdict.kind, 'unrelated');
    assert.equal(compare(report('Spark shell', 'store'), report('Spark shell', 'day')).verdict.kind, 'unrelated');
    assert.equal(compare(report('a', 'store'), report('a', 'day')).verdict.kind, 'unchanged');
  });

  it('recognises a renamed job', () => {
    assert.equal(compare(twoCopies(), { ...twoCopies(5, 5), name: 'other' }).verdict.kind, 'faster');
  });
});
