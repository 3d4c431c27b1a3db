import type { Operator } from '../model/query';
import type { Kind } from './node';

export type Engine = 'Spark' | 'Photon' | 'RAPIDS' | 'Comet' | 'Gluten';

const ENGINES: [RegExp, Engine][] = [
  [/^Photon/, 'Photon'],
  [/^Gpu/, 'RAPIDS'],
  [/^Comet/, 'Comet'],
  [/Transformer$|Velox|^CH[A-Z]|^Columnar(?!ToRow)/, 'Gluten'],
];

/** The first match counts. Engines add to Spark's names at either end. */
const KINDS: [RegExp, Kind][] = [
  [/^Reused/, 'reuse'],
  [/Subquery/, 'subquery'],
  [/InMemoryTableScan|TableCacheQueryStage/, 'cache'],
  [/ToRow|RowTo|ToColumnar|Adapter$|Stage$|^AdaptiveSparkPlan|Batches|ShuffleCoalesce|InputIterator/, 'adapter'],
  [/WriteFiles|Writer$|^WholeStageCodegen/, 'adapter'],
  [/InsertInto|SaveInto|AsSelect|SaveAs|AppendData|Overwrite|^WriteTo|ReplaceData|Write(Into)?Delta/, 'write'],
  [/Command$/, 'other'],
  [/Scan|^(Photon|Gpu|Comet|Columnar)?Range(Exec)?$/, 'scan'],
  [/ShuffleRead|ExchangeSource/, 'shuffle-read'],
  [/BroadcastExchange/, 'broadcast'],
  [/Exchange/, 'exchange'],
  [/Join|CartesianProduct/, 'join'],
  [/Python|Pandas|InArrow|PySpark/, 'python'],
  [/StateStore|^StreamingDeduplicate|WithState/, 'state'],
  [/^EventTimeWatermark/, 'watermark'],
  [/Aggregate|Agg$/, 'aggregate'],
  [/WindowGroupLimit/, 'window-limit'],
  [/Window/, 'window'],
  [/Limit|TakeOrdered|TopN$|TopK$/, 'limit'],
  [/Sort/, 'sort'],
  [/Generate|Explode/, 'generate'],
  [/Filter/, 'filter'],
  [/Project/, 'project'],
  [/Coalesce/, 'coalesce'],
  [/Union/, 'union'],
  [/Expand/, 'expand'],
  [/^EmptyRelation/, 'empty'],
];

/** An operator's name without its format, table or remarks: a scan's table can be called anything. */
export function classOf({ name }: Pick<Operator, 'name'>): string {
  return /^(?:Execute )?(\w{0,100})/.exec(name)?.[1] ?? '';
}

/** By class, of which there are few. */
const knownKinds = new Map<string, Kind>();
const knownEngines = new Map<string, Engine>();

/** Reads the name alone, so it is cheap enough to ask of every operator. */
export function kindOf(operator: Pick<Operator, 'name'>): Kind {
  const known = knownKinds.get(operator.name);
  if (known) return known;
  if (operator.name.startsWith('Scan In-memory')) return 'cache';
  const name = classOf(operator);
  const kind = knownKinds.get(name) ?? KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
  knownKinds.set(name, kind).set(operator.name, kind);
  return kind;
}

export function isKind(operator: Pick<Operator, 'name'> | null | undefined, ...kinds: Kind[]): boolean {
  return !!operator && kinds.includes(kindOf(operator));
}

/** Some kinds, as the bits of a number. Rules ask every stage about each kind, and most stages lack most of them. */
export type KindSet = number;

const BITS = new Map([...new Set(KINDS.map(([, kind]) => kind))].map((kind, position) => [kind, 1 << position]));

export function kindSetOf(kinds: Kind[]): KindSet {
  let set = 0;
  for (let at = 0; at < kinds.length; at++) set |= BITS.get(kinds[at]) ?? 0;
  return set;
}

/** A streaming join and a Python function with state keep it too, besides the operators of kind `state`. */
export function isStateful(operator: Pick<Operator, 'name'>): boolean {
  return kindOf(operator) === 'state' || /SymmetricHashJoin|WithState/.test(classOf(operator));
}

/** What lies below it runs in another stage than what lies above. */
export function crossesStages(operator: Pick<Operator, 'name'>): boolean {
  return isKind(operator, 'exchange', 'broadcast', 'reuse', 'subquery') || operator.name.endsWith('ExchangeSource');
}

export function engineOf(operator: Pick<Operator, 'name'>): Engine {
  const name = knownEngines.has(operator.name) ? operator.name : classOf(operator);
  const engine = knownEngines.get(name) ?? ENGINES.find(([pattern]) => pattern.test(name))?.[1] ?? 'Spark';
  knownEngines.set(name, engine);
  return engine;
}

const TYPED_CALLS = new Map([
  ['MapElements', ['map']],
  ['MapPartitions', ['mapPartitions', 'flatMap']],
  ['MapGroups', ['mapGroups', 'flatMapGroups']],
]);

/** The methods of a Dataset that make this operator, if it runs a function over objects. */
export function typedCallsOf(operator: Pick<Operator, 'name'>): string[] {
  return TYPED_CALLS.get(classOf(operator)) ?? [];
}
