import assert from 'node:assert/strict';
import { lowUtilization } from '../../../../src/analysis/rules/executors/low-utilization';
import { tasks } from '../../../builders/application';
import { assertQuiet, onlyFinding, proposedSettings } from '../../../builders/findings';

describe('low-utilization', () => {
  const run = (taskCount, durationMs) => ({
    executors: Array.from({ length: 16 }, () => ({ cores: 4 })),
    stages: [{ tasks: tasks(taskCount, { durationMs }) }],
  });

  it('wastes the cost of its idle cores, with prices', () => {
    const prices = { coreHour: 1, gibHour: 0, currency: '$' };
    // 56 of its 64 cores stand idle for an hour.
    const { cost, brief } = onlyFinding(lowUtilization, run(8, 3_600_000), { prices });
    assert.equal(Math.round(cost.amount), 56);
    assert.match(brief, /\$56\.\d\d wasted$/);
  });

  it('proposes the smallest cluster that is as quick, and prices the idle cores', () => {
    const finding = onlyFinding(lowUtilization, run(8, 3_600_000), { hourlyCost: 8 });
    assert.equal(finding.severity, 'warning');
    assert.deepEqual(proposedSettings(finding), { 'spark.executor.instances': '2' });
    assert.match(finding.fixes[0].detail, /gives the same 1(\.0)? h, for/);
    assert.deepEqual(finding.evidence.at(-1), { label: 'Cost of the idle cores', value: '7.00 of 8.00' });
  });

  it('is info when little was wasted', () =>
    assert.equal(onlyFinding(lowUtilization, run(8, 180_000)).severity, 'info'));

  it('is quiet when the cores are used', () => assertQuiet(lowUtilization, run(40, 3_600_000)));

  it('is quiet about a notebook', () =>
    assertQuiet(lowUtilization, { ...run(8, 3_600_000), name: 'Databricks Shell' }));
});
