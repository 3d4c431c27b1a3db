import assert from 'node:assert/strict';
import fc from 'fast-check';
import { nodeAs, nodeOf } from '../../src/plan';
import { exportApplication } from '../../src/report/export';
import {
  adaptiveUpdate,
  applicationAt,
  applicationStart,
  driverUpdates,
  fileWith,
  jobEnd,
  jobStart,
  logText,
  planNode,
  queryEnd,
  queryStart,
  replayOf,
  stageInfo,
  stageSubmitted,
  task,
} from '../builders/events';

const properties = { 'spark.sql.execution.id': '0' };
const failure = { Reason: 'ExceptionFailure', Description: 'boom' };
const rows = (id) => [[id, 'number of output rows', 'sum']];
const queryOf = (...events) => replayOf(applicationStart(), events).queries[0];
const submitted = (...stages) => [jobStart(stages[0]['Stage ID'], stages, { properties }), stages.map(stageSubmitted)];

function metricAfter(type, tasks, ...events) {
  const plan = planNode('Sort', [], [[1, 'a metric', type]]);
  const query = queryOf(queryStart(0, plan), submitted(stageInfo(0, { tasks })), events, queryEnd(0));
  const { total, spread } = query.plan.operators[0].metrics[0];
  return [total, spread && [spread.min, spread.median, spread.max]];
}
const reporting = (...values) => values.map((value, id) => task(id, { updates: { 1: value } }));

describe('operator metrics', () => {
  it('aggregates each type as Spark does', () => {
    assert.deepEqual(metricAfter('sum', 3, reporting(1, 2, 3)), [6, null]);
    assert.deepEqual(metricAfter('size', 5, reporting(40, -1, 10, 30, 20)), [100, [10, 30, 40]]);
    assert.deepEqual(metricAfter('average', 3, reporting(0, 15, 10)), [null, [1, 1.5, 1.5]]);
    assert.deepEqual(metricAfter('v2Custom_Connector', 1, reporting(5)), [null, null]);
    assert.deepEqual(metricAfter('timing', 3), [null, null]);
  });

  it('counts a task that reported nothing as zero, and appends what the driver reported', () => {
    assert.deepEqual(metricAfter('timing', 3, reporting(8), driverUpdates(0, [[1, 5]])), [13, [0, 5, 8]]);
  });

  it("lets a task's later attempts overwrite its value until one succeeds", () => {
    const attempt = (id, value, reason = undefined) => task(id, { index: 0, updates: { 1: value }, reason });
    assert.deepEqual(metricAfter('sum', 1, attempt(0, 100, failure), attempt(1, 7), attempt(2, 50)), [7, null]);
  });

  it('starts from nothing in a new stage attempt', () => {
    const retry = [stageSubmitted(stageInfo(0, { attempt: 1 })), task(9, { attempt: 1, index: 0, updates: { 1: 4 } })];
    assert.deepEqual(metricAfter('sum', 2, reporting(1, 2), retry), [4, null]);
  });

  it('finds the median that sorting finds', () => {
    const values = fc.array(fc.oneof(fc.nat(3), fc.nat(1e9)), { minLength: 1, maxLength: 60, size: 'max' });
    const property = fc.property(values, (sizes) => {
      const sorted = sizes.toSorted((a, b) => a - b);
      const [, spread] = metricAfter('size', sizes.length, reporting(...sizes));
      assert.deepEqual(spread, [sorted[0], sorted[Math.floor(sorted.length / 2)], sorted.at(-1)]);
    });
    fc.assert(property, { seed: 3, numRuns: 60 });
  });

  it("reads a vendor's types, on which Spark's server fails and leaves the query running", () => {
    const plan = planNode('Scan', [], [[1, 'files', 'count']]);
    const application = replayOf(applicationStart(), queryStart(0, plan), driverUpdates(0, [[1, 3]]), queryEnd(0));
    assert.deepEqual(
      [application.queries[0].status, application.queries[0].plan.operators[0].metrics[0].total],
      ['COMPLETED', 3],
    );
    assert.equal(exportApplication(application).sql[0].status, 'COMPLETED');
  });

  it('drops the headings that Spark 2 appends to a name', () => {
    const plan = planNode('Sort', [], [[1, 'spill size total (min, med, max)', 'size']]);
    assert.equal(queryOf(queryStart(0, plan)).plan.operators[0].metrics[0].name, 'spill size');
  });
});

describe('plans', () => {
  const written = [
    [2, 'shuffle bytes written', 'size'],
    [3, 'records read', 'sum'],
  ];
  const mapSide = planNode(
    'WholeStageCodegen (1)',
    [planNode('Project', [planNode('Range', [], rows(1))])],
    [[4, 'duration', 'timing']],
  );
  const exchange = planNode('Exchange', [mapSide], written);
  const read = planNode('AQEShuffleRead', [planNode('ShuffleQueryStage', [exchange])]);
  const reduceSide = planNode(
    'WholeStageCodegen (2)',
    [planNode('Sort', [planNode('InputAdapter', [read])])],
    [[5, 'duration', 'timing']],
  );
  const stagesByName = (query) =>
    Object.fromEntries(query.plan.operators.map(({ name, stageIds }) => [name, stageIds]));
  const mapStage = [submitted(stageInfo(0)), task(0, { updates: { 1: 9, 2: 9, 4: 9 } })];
  const expected = { Sort: [1], AQEShuffleRead: [1], Exchange: [0, 1], Project: [0], Range: [0] };

  it('drops wrappers, and gives every operator its stages', () => {
    const query = queryOf(
      queryStart(0, reduceSide),
      mapStage,
      submitted(stageInfo(1)),
      task(1, { stage: 1, index: 0, updates: { 3: 9, 5: 9 } }),
    );
    assert.deepEqual(stagesByName(query), expected);
    assert.deepEqual(
      query.plan.operators.map(({ codegenGroup }) => codegenGroup),
      [0, null, null, 1, 1],
    );
  });

  it('places a stage whose tasks all failed by the scopes of its RDDs', () => {
    const rdds = ['WholeStageCodegen (2)', 'AQEShuffleRead'].map((name) => ({ Scope: JSON.stringify({ name }) }));
    const query = queryOf(
      queryStart(0, reduceSide),
      mapStage,
      submitted(stageInfo(1, { rdds })),
      task(1, { stage: 1, index: 0, reason: failure }),
    );
    assert.deepEqual(stagesByName(query), expected);
  });

  it('shares a reused exchange, which belongs to the place where it ran', () => {
    const { operators } = queryOf(
      queryStart(0, planNode('Union', [planNode('ReusedExchange', [exchange]), exchange])),
    ).plan;
    assert.deepEqual(
      operators.map(({ name, parentId, childIds }) => [name, parentId, childIds]),
      [
        ['Union', null, [1, 2]],
        ['ReusedExchange', 0, [2]],
        ['Exchange', 0, [3]],
        ['Project', 2, [4]],
        ['Range', 3, []],
      ],
    );
  });

  it('shows the last adaptive plan beside the first', () => {
    const updates = ['Second', 'Third', 'Final'].map((name) => adaptiveUpdate(0, planNode(name)));
    const query = queryOf(queryStart(0, planNode('First')), updates, queryEnd(0));
    assert.deepEqual(
      [query.initialPlan.operators[0].name, query.plan.operators[0].name, query.planText],
      ['First', 'Final', 'Now Final'],
    );
    assert.equal(queryOf(queryStart(0, planNode('First')), queryEnd(0)).initialPlan, null);
  });

  it('falls back on the plan before a broken one, and says so', async () => {
    const broken = JSON.stringify(adaptiveUpdate(0, planNode('Third'))).replace('"children":', '');
    const text = logText(
      applicationStart(),
      queryStart(0, planNode('First')),
      adaptiveUpdate(0, planNode('Second')),
      broken,
    );
    const { queries, notices } = await applicationAt(fileWith(text));
    assert.equal(queries[0].plan.operators[0].name, 'Second');
    assert.match(notices[0], /^1 line/);
  });

  it('reads a 25 MB line', async () => {
    const description = `Filter token IN (${'a@b, '.repeat(5_000_000)})`;
    const { queries } = await applicationAt(
      fileWith(logText(applicationStart(), queryStart(0, planNode('Filter', [], [], description)))),
    );
    assert.ok(queries[0].plan.operators[0].description === description);
  });

  it('reads a plan that is 20,000 operators deep', () => {
    const nested = `${'{"nodeName":"Project","children":['.repeat(20_000)}${']}'.repeat(20_000)}`;
    const { operators } = queryOf(JSON.stringify(queryStart(0, 'PLAN')).replace('"PLAN"', nested)).plan;
    assert.deepEqual([operators.length, operators.at(-1).parentId], [20_000, 19_998]);
  });
});

describe('a query', () => {
  const failedJob = [queryStart(0, planNode('Range')), submitted(stageInfo(0)), jobEnd(0, { error: 'lost' })];

  it('takes its status from its end, or before Spark 3.4 from its jobs', () => {
    const verdict = (...events) => [queryOf(events).status, queryOf(events).errorMessage];
    assert.deepEqual(verdict(failedJob), ['RUNNING', null]);
    assert.deepEqual(verdict(failedJob, queryEnd(0)), ['FAILED', 'lost']);
    assert.deepEqual(verdict(failedJob, queryEnd(0, { errorMessage: '' })), ['COMPLETED', null]);
    assert.deepEqual(verdict(failedJob, queryEnd(0, { errorMessage: 'bad cast' })), ['FAILED', 'bad cast']);
  });

  it('has the settings that were changed for it', () => {
    const start = queryStart(0, planNode('Range'), { modifiedConfigs: { 'spark.sql.ansi.enabled': 'false' } });
    const job = jobStart(0, [], { properties: { ...properties, 'spark.sql.shuffle.partitions': '8' } });
    assert.deepEqual(queryOf(start, job).configOverrides, {
      'spark.sql.ansi.enabled': 'false',
      'spark.sql.shuffle.partitions': '8',
    });
  });
});

describe('operators with the same description', () => {
  const scan = (metadata, name = 'Scan parquet') => ({
    ...planNode(name, [], [], 'FileScan parquet [id#1]'),
    metadata,
  });
  const at = (path) => ({ Location: `InMemoryFileIndex[${path}]` });
  const rootsOf = (...plans) =>
    replayOf(
      applicationStart(),
      plans.map((plan, id) => [queryStart(id, plan), queryEnd(id)]),
    ).queries.map(({ plan }) => plan.operators[0]);

  it('are parsed once', () => {
    const [first, second] = rootsOf(scan(at('/a')), scan(at('/a')));
    assert.equal(nodeOf(second), nodeOf(first));
  });

  it('are told apart by their metadata and their names', () => {
    const roots = rootsOf(scan({}), scan(at('/a')), scan(at('/b')), scan({}), scan({}, 'Scan parquet orders'));
    const read = roots.map((root) => [...nodeAs(root, 'scan').paths, nodeAs(root, 'scan').table].join());
    assert.deepEqual(read, ['', '/a,', '/b,', '', 'orders']);
  });

  it('do not lend their parse to a copy with another description, as a masked one has', () => {
    const [root] = rootsOf(planNode('Filter', [], [], 'Filter (key#1 = secret)'));
    assert.match(JSON.stringify(nodeOf(root)), /secret/);
    assert.doesNotMatch(JSON.stringify(nodeOf({ ...root, description: 'Filter (key#1 = ***)' })), /secret/);
  });
});
