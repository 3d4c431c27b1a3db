import type { Operator } from '../../model/query';
import { bare, type Expression } from '../expression';
import { kindOf } from '../kinds';
import type * as Nodes from '../node';
import { Arguments } from './arguments';
import { readWrite, Scan } from './data';
import { INSIDE } from './outline';

const JOIN_TYPES = new Map<string, Nodes.JoinType>([
  ['Inner', 'inner'],
  ['Cross', 'cross'],
  ['LeftOuter', 'left'],
  ['RightOuter', 'right'],
  ['FullOuter', 'full'],
  ['LeftSemi', 'semi'],
  ['LeftAnti', 'anti'],
  ['ExistenceJoin', 'existence'],
  ['LeftSingle', 'single'],
]);
const JOIN_STRATEGIES: [RegExp, Nodes.JoinStrategy][] = [
  [/^Streaming/, 'stream'],
  [/Cartesian/, 'cartesian'],
  [/NestedLoop/, 'nested-loop'],
  [/Broadcast/, 'broadcast-hash'],
  [/SortMerge/, 'sort-merge'],
];
const PARTITIONINGS: [RegExp, Nodes.Partitioning][] = [
  [/^(gpu)?hashpartitioning/i, 'hash'],
  [/^(gpu)?rangepartitioning/i, 'range'],
  [/^(gpu)?roundrobin/i, 'round-robin'],
  [/^(gpu)?singlepartition/i, 'single'],
];
const BRACKET = new RegExp(`\\(${INSIDE}\\)`);
/** Spark's evaluation type for an ordinary UDF that only travels by Arrow. */
const ARROW_ROW_UDF = '101';

const isOrdering = (list: string): boolean => / (ASC|DESC)( NULLS \w+)?$/.test(list.slice(-20));

/** The items that have an expression, with any between them, which a comma in a string or a list split off. */
function conditionIn(args: Arguments, items: string[]): Expression | null {
  const first = items.findIndex((item) => args.outline.hasId(item));
  if (first < 0) return args.isBalanced ? null : args.unknown[0];
  let last = items.findLastIndex((item) => args.outline.hasId(item));
  // A pattern or a set has no bracket to end it, so it runs up to the operator's flags.
  if (/ (R?LIKE|INSET) /.test(items[last])) last = items.findLastIndex((item) => !/^(true|false)$/.test(item));
  return args.reader.read(items.slice(first, last + 1).join(', '));
}

function readJoin(args: Arguments): Nodes.JoinNode {
  const { items, name, operator } = args;
  const strategy = JOIN_STRATEGIES.find(([pattern]) => pattern.test(name))?.[1] ?? 'shuffled-hash';
  const hasKeys = strategy !== 'cartesian' && strategy !== 'nested-loop';
  const typeOf = (item: string): Nodes.JoinType | undefined => JOIN_TYPES.get(item.split('(')[0]);
  const typeAt = items.findIndex(typeOf);
  const buildAt = items.findIndex((item) => /^(Gpu)?Build(Left|Right)$/.test(item));
  const keysAt = hasKeys ? items.findIndex((item) => args.listIn(item) !== null) : -1;
  const keysOf = (side: number): Expression[] => {
    const list = keysAt < 0 ? null : args.listIn(items[keysAt + side]);
    if (list === null) return hasKeys ? args.unknown : [];
    return list.includes('(') ? args.reader.list(list) : args.named(list);
  };
  const rest = items.slice(Math.max(typeAt, buildAt, keysAt < 0 ? -1 : keysAt + 1) + 1);
  // A streaming join labels its condition, and splits it into parts.
  const condition = strategy === 'stream' ? args.unknown[0] : conditionIn(args, rest);
  const type = typeAt < 0 ? null : (typeOf(items[typeAt]) ?? null);
  return {
    kind: 'join',
    type: strategy === 'cartesian' ? (condition ? 'inner' : 'cross') : type,
    strategy,
    buildSide: buildAt < 0 ? null : items[buildAt].endsWith('Left') ? 'left' : 'right',
    leftKeys: keysOf(0),
    rightKeys: keysOf(1),
    condition,
    splitsSkew: `${operator.name} ${operator.description.slice(0, 100)}`.includes('(skew=true)'),
    nullAware: type === 'anti' && strategy === 'broadcast-hash' && rest[0] === 'true',
  };
}

function readExchange(args: Arguments): Nodes.ExchangeNode {
  const [first = '', ...rest] = args.items;
  const partitioning = PARTITIONINGS.find(([pattern]) => pattern.test(first))?.[1] ?? 'other';
  const bracket = BRACKET.exec(first);
  const inside = bracket ? args.outline.inside(bracket[1]) : '';
  const count = /(?:^|, )(\d{1,9})(?:, \w+Mode)?$/.exec(inside);
  const keyText = inside.slice(0, count?.index);
  const hasKeys = partitioning === 'hash' || partitioning === 'range';
  const keys = keyText.includes('(') ? args.reader.list(keyText) : args.named(keyText);
  const origin = rest.find((item) => /^[A-Z_]{8,}$/.test(item)) ?? '';
  // Before Spark 3.1 only a round robin shows that the user asked.
  const isCounted = origin.endsWith('_NUM') || partitioning === 'round-robin';
  const asked = isCounted ? 'count' : origin.startsWith('REPARTITION') ? 'columns' : 'planner';
  return {
    kind: 'exchange',
    partitioning,
    keys: !hasKeys ? [] : bracket ? keys : args.unknown,
    partitions: partitioning === 'single' ? 1 : count && Number(count[1]),
    origin: origin.startsWith('REBALANCE') ? 'rebalance' : asked,
  };
}

/** Databricks prints a function with the buffer that it fills, or the buffer with the function that it finishes. */
function aggregateFunction(item: string, args: Arguments): Expression {
  const [call, result] = item.split(' AS ');
  const finishes =
    result !== undefined && /^(final)?merge_/.test(call) && result.includes('(') && !result.startsWith('(');
  return args.reader.read(finishes ? result.replace(/( ignore nulls)?#\d+L?$/, '') : call);
}

function readAggregate(args: Arguments): Nodes.AggregateNode {
  let keys = args.labelled(/^keys?$/);
  let functions = args.labelled(/^functions$/);
  if (args.name.startsWith('Comet')) {
    // Its input comes first, and nothing is labelled.
    const lists = args.lists.slice(args.listIn(args.items[0]) === null ? 0 : 1);
    const hasFunctions = args.items.some(
      (item) => /Partial|Final/.test(item) || /^(Partial|Final)/.test(args.listIn(item) ?? ''),
    );
    const calls = lists.filter((list) => !/^(Partial|Final)\w*(, \w+)*$/.test(list));
    functions = hasFunctions ? (calls.pop() ?? null) : '';
    keys = calls[0] ?? '';
  }
  const items = functions ? functions.split(', ') : [];
  const modes = items.map((item) => /^(partial|merge)_/.exec(item)?.[1] ?? 'final');
  return {
    kind: 'aggregate',
    strategy: args.name.includes('ObjectHash') ? 'object' : args.name.includes('Sort') ? 'sort' : 'hash',
    mode: (['partial', 'merge', 'final'] as const).find((mode) => modes.includes(mode)) ?? null,
    keys: keys === null ? args.unknown : keys.includes('(') ? args.reader.list(keys) : args.named(keys),
    functions: functions === null ? args.unknown : items.map((item) => aggregateFunction(item, args)),
  };
}

/** With empty lists left out, only the sort directions tell these two apart. */
function windowKeys(args: Arguments, lists: string[]): Pick<Nodes.WindowNode, 'partitionBy' | 'orderBy'> {
  return {
    partitionBy: args.named(lists.slice(0, 2).find((list) => !isOrdering(list))),
    orderBy: args.named(lists.slice(0, 2).find(isOrdering)),
  };
}

function readWindow(args: Arguments): Nodes.WindowNode {
  const { lists } = args;
  const at = lists.findIndex((list) => / AS |windowspecdefinition/.test(list));
  if (lists.length === 0)
    return { kind: 'window', functions: args.unknown, partitionBy: args.unknown, orderBy: args.unknown };
  // RAPIDS and Photon list the columns that they pass on among the functions.
  const functions = at < 0 ? [] : args.named(lists[at]).filter(({ kind }) => kind !== 'column');
  return { kind: 'window', functions, ...windowKeys(args, lists.slice(at + 1)) };
}

function readPython(args: Arguments): Nodes.PythonNode {
  const { name, items, reader } = args;
  const isRow = /BatchEval/.test(name) || items.at(-1) === ARROW_ROW_UDF;
  const style = /Group|Aggregate|Window|State/.test(name) ? 'group' : isRow ? 'row' : 'batch';
  const parsed = items.map((item) => {
    const list = args.listIn(item);
    return list === null ? [reader.read(item)] : reader.list(list);
  });
  const calls = (expression: Expression): boolean => /^(udf|window|call)$/.test(bare(expression).kind);
  const at = parsed.findIndex((list) => list.some(calls));
  const isWindow = name.includes('Window');
  return {
    kind: 'python',
    style,
    usesArrow: !/BatchEval/.test(name),
    functions: at < 0 ? args.unknown : parsed[at],
    keys: isWindow ? readWindow(args).partitionBy : style === 'group' && at > 0 ? parsed[0] : [],
    output: isWindow || at < 0 ? [] : (parsed.slice(at + 1).findLast((list) => list[0]?.kind === 'column') ?? []),
  };
}

function readLimit(args: Arguments): Nodes.NodeOf<'limit'> {
  const { name } = args;
  const isTop = /TakeOrdered|Top[NK]/.test(name);
  const scope = isTop ? 'top' : name.includes('Collect') ? 'collect' : name.includes('Local') ? 'partition' : 'global';
  const orderBy = isTop ? args.named(args.labelled(/^orderBy$/) ?? args.lists.find(isOrdering), ',') : [];
  // A formatted plan separates these with a space, which a one-line plan does not.
  return { kind: 'limit', scope, count: args.firstNumber(), orderBy };
}

function readNode(operator: Operator): Nodes.PlanNode {
  const kind = kindOf(operator);
  if (/^(broadcast|union|expand|subquery|adapter|empty|other)$/.test(kind)) return { kind } as Nodes.PlanNode;
  if (kind === 'scan') return new Scan(operator);
  const args = new Arguments(operator, kind === 'python');
  const { name, items, text } = args;
  switch (kind) {
    case 'write':
      return readWrite(args);
    case 'join':
      return readJoin(args);
    case 'exchange':
      return readExchange(args);
    case 'aggregate':
      return readAggregate(args);
    case 'window':
      return readWindow(args);
    case 'window-limit':
      return { kind, ...windowKeys(args, args.lists) };
    case 'python':
      return readPython(args);
    case 'limit':
      return readLimit(args);
    case 'filter': {
      const condition = conditionIn(
        args,
        items.filter((item) => args.listIn(item) === null),
      );
      return { kind, condition: condition ?? (text === '' ? args.unknown[0] : args.reader.read(text)) };
    }
    case 'project':
      // Comet lists its output first.
      return { kind, output: args.named(args.isBalanced ? args.lists.at(-1) : null) };
    case 'sort': {
      const flag = items.find((item) => item === 'true' || item === 'false');
      return { kind, orderBy: args.named(args.lists.findLast(isOrdering)), global: flag ? flag === 'true' : null };
    }
    case 'generate':
      return {
        kind,
        generator: items[0] ? args.reader.read(items[0]) : args.unknown[0],
        output: args.named(args.lists.at(-1)),
      };
    case 'cache':
      return { kind, output: args.named(args.lists[0]) };
    case 'coalesce':
      return { kind, partitions: args.firstNumber() };
    case 'shuffle-read':
      return { kind, coalesced: /coalesced/.test(text), local: /local/.test(text), splitsSkew: /skewed/.test(text) };
    case 'reuse':
      return name.includes('Subquery')
        ? { kind, of: 'subquery', output: [] }
        : { kind, of: 'exchange', output: args.named(args.listIn(items[0])) };
    case 'state': {
      const role = (['deduplicate', 'save', 'restore'] as const).find((word) => name.toLowerCase().includes(word));
      // Spark marks the column that has the watermark.
      const expires = !role || name.includes('WithinWatermark') || /-T\d+ms/.test(args.outline.textOf(items[0] ?? ''));
      const expiry = items.includes('Complete') ? 'complete-mode' : expires ? 'watermark' : 'no-event-time-key';
      return {
        kind,
        role: role ?? 'other',
        keys: role ? args.named(args.listIn(items[0]) ?? '') : args.unknown,
        expiry,
      };
    }
    case 'watermark': {
      const column = args.reader.read(items.find((item) => args.outline.hasId(item))?.replace(/: \w+$/, '') ?? '');
      return { kind, column: column.kind === 'column' ? column : null, delay: args.outline.textOf(items.at(-1) ?? '') };
    }
    default:
      return { kind };
  }
}

const nodes = new WeakMap<Operator, Nodes.PlanNode>();
/** A log's equal operators hold the same `metadata` object. This finds the first of them that was asked for. */
const firstHolders = new WeakMap<Operator['metadata'], Operator>();

function firstEqualTo(operator: Operator): Operator {
  const first = firstHolders.get(operator.metadata);
  if (!first) firstHolders.set(operator.metadata, operator);
  return first?.name === operator.name && first.description === operator.description ? first : operator;
}

/** Parses the operator the first time that it or an equal one is asked for, and never throws. */
export function nodeOf(operator: Operator): Nodes.PlanNode {
  const first = firstEqualTo(operator);
  let node = nodes.get(first);
  if (!node) nodes.set(first, (node = readNode(first)));
  return node;
}

/** Null for an operator of another kind, which is not parsed. */
export function nodeAs<K extends Nodes.Kind>(operator: Operator | null | undefined, kind: K): Nodes.NodeOf<K> | null {
  return operator && kindOf(operator) === kind ? (nodeOf(operator) as Nodes.NodeOf<K>) : null;
}
