import assert from 'node:assert/strict';
import { compare, copy, twoCopies } from '../../builders/compared-runs';

describe('changed settings', () => {
  const changes = (before, after) =>
    compare({ ...twoCopies(), ...before }, { ...twoCopies(), ...after }).settings.map(
      ({ key, before, after }) => `${key}: ${before.value} > ${after.value}`,
    );

  it('include those made with spark.conf.set, against the default', () => {
    const queries = [
      copy('orders', 'a', 0),
      { ...copy('visits', 'b', 1), configOverrides: { 'spark.sql.shuffle.partitions': '8' } },
    ];
    assert.deepEqual(changes({}, { queries }), ['spark.sql.shuffle.partitions: 200 > 8']);
  });

  it('leave out other spellings, spelt-out defaults and what every run sets afresh', () => {
    const before = { 'spark.executor.memory': '2g', 'spark.driver.port': '1', 'spark.x.dir': '/stage/app-1' };
    const after = {
      'spark.executor.memory': '2048m',
      'spark.driver.port': '2',
      'spark.x.dir': '/stage/app-2',
      'spark.sql.shuffle.partitions': '200',
    };
    assert.deepEqual(changes({ config: before }, { id: 'app-2', config: after }), []);
  });

  it('leave out the machines that a run happened to get, but not a service that the user chose', () => {
    const on = (master: string, ip: string, database: string) => ({
      executors: [{ host: `${master}-w-0.c.analytics.internal` }],
      config: {
        'spark.master': `spark://${ip}:7077`,
        'spark.yarn.historyServer.address': `${master}-m:18080`,
        'spark.metrics.conf.*.sink.graphite.host': `ip-${ip.replaceAll('.', '-')}.ec2.internal`,
        'spark.yarn.dist.files': `hdfs://${master}-m:8020/conf/hive-site.xml`,
        'spark.x.firstWorker': `${master}-w-0`,
        'spark.x.url': `jdbc:postgresql://${database}:5432/sales`,
      },
    });
    assert.deepEqual(changes(on('etl-a', '10.0.0.4', 'db'), on('etl-b', '10.0.7.19', 'db')), []);
    assert.equal(changes(on('etl-a', '10.0.0.4', 'db'), on('etl-a', '10.0.0.4', 'replica')).length, 1);
    const version = (number: string) => ({ config: { 'spark.jars': `/jars/ojdbc8-${number}.jar` } });
    assert.equal(changes(version('19.3.0.0'), version('21.1.0.0')).length, 1);
  });

  it('show only the differing words of a long value', () => {
    const options = (last) => ({ config: { 'spark.x.options': `${'--add-opens=java.base '.repeat(30)}${last}` } });
    assert.deepEqual(changes(options('-Xss4m'), options('-Xss8m')), ['spark.x.options: … -Xss4m > … -Xss8m']);
  });
});
