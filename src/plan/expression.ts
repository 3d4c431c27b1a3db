export interface Column {
  kind: 'column';
  name: string;
  /** Spark's expression id. It tells apart columns of one name, and stays the same all the way up a plan. */
  id: number;
  /** The only type that Spark marks on a column is `bigint`. */
  isLong: boolean;
}

/** Spark prints no quotes and no type, so `5` may be a number or a string. */
export interface Literal {
  kind: 'literal';
  text: string;
}

export interface Call {
  kind: 'call';
  /** In lower case, without an aggregate's `partial_` or an engine's prefix. */
  name: string;
  args: Expression[];
  distinct: boolean;
}

/** A Python function, under the name that the user gave it, or `<lambda>`. */
export interface Udf {
  kind: 'udf';
  name: string;
  /** The same in every query made from one DataFrame, so it tells one lambda from another. */
  resultId: number;
  args: Expression[];
}

export interface Operation {
  kind: 'operation';
  /** `=`, `<=>`, `<`, `+`, `AND`, `OR`, `NOT`, `LIKE`, `IN` (the value, then the list) and so on. */
  symbol: string;
  args: Expression[];
}

export interface Alias {
  kind: 'alias';
  column: Column;
  args: [Expression];
}

export interface SortOrder {
  kind: 'order';
  descending: boolean;
  nullsFirst: boolean;
  args: [Expression];
}

/** Text that Spark cut short, or that cannot be read with certainty. */
export interface Unknown {
  kind: 'unknown';
  reason: 'truncated' | 'unreadable';
  text: string;
  /** The plainly named columns in the text. There may be others. */
  args: Column[];
}

/** Whatever has operands keeps them in `args`. No tree is deeper than a few hundred levels. */
export type Expression =
  | Column
  | Literal
  | Call
  | Udf
  | Operation
  | Alias
  | SortOrder
  | Unknown
  | { kind: 'cast'; type: string; orNull: boolean; args: [Expression] }
  /** Conditions and values in turn, then the `ELSE` value if there is one. */
  | { kind: 'case'; args: Expression[] }
  | { kind: 'field'; name: string; args: [Expression] }
  /** An array or a map, then the index or key. */
  | { kind: 'item'; args: [Expression, Expression] }
  /** The function, the partition keys, then the sort orders. */
  | { kind: 'window'; frame: string; args: Expression[] }
  | { kind: 'subquery' };

export const argumentsOf = (expression: Expression): Expression[] => ('args' in expression ? expression.args : []);

export function mapArguments(expression: Expression, change: (argument: Expression) => Expression): Expression {
  if (!('args' in expression) || expression.kind === 'unknown') return expression;
  return { ...expression, args: expression.args.map(change) } as Expression;
}

/** The expressions and everything inside them, outermost and leftmost first. */
export function partsOf(expressions: Expression | readonly Expression[] | null): Expression[] {
  const parts: Expression[] = [];
  if (expressions) addParts('kind' in expressions ? [expressions] : expressions, parts);
  return parts;
}

function addParts(expressions: readonly Expression[], parts: Expression[]): void {
  for (const expression of expressions) {
    parts.push(expression);
    if ('args' in expression) addParts(expression.args, parts);
  }
}

/** The distinct columns that are read, Spark's own aliases among them. */
export function columnsOf(expressions: Expression | readonly Expression[] | null): Column[] {
  const columns = partsOf(expressions).filter((part) => part.kind === 'column');
  return [...new Map(columns.map((column) => [`${column.id} ${column.name}`, column])).values()];
}

export function callsOf(expressions: Expression | readonly Expression[] | null): (Call | Udf)[] {
  return partsOf(expressions).filter((part) => part.kind === 'call' || part.kind === 'udf');
}

/** False when any part was cut short or is unreadable. */
export function isWhole(expressions: Expression | readonly Expression[] | null): boolean {
  return partsOf(expressions).every((part) => part.kind !== 'unknown');
}

/** How many items Spark left off the end of a long list. */
export function hiddenCount(list: readonly Expression[]): number {
  const last = list.at(-1);
  return last?.kind === 'unknown' ? Number(/\.\.\. (\d+) more fields?$/.exec(last.text.slice(-40))?.[1] ?? 0) : 0;
}

/** The operands of a chain of `AND`, or of `OR`. */
export function termsOf(condition: Expression | null, symbol: 'AND' | 'OR' = 'AND'): Expression[] {
  if (!condition) return [];
  const isChain = condition.kind === 'operation' && condition.symbol === symbol;
  return isChain ? condition.args.flatMap((argument) => termsOf(argument, symbol)) : [condition];
}

/** The value that an alias names, or that a sort order sorts by. */
export function bare(expression: Expression): Expression {
  return expression.kind === 'alias' || expression.kind === 'order' ? bare(expression.args[0]) : expression;
}

const OPTIMIZER_CHECK = /^(isnotnull|might_contain|dynamicpruningexpression|dynamicpruning)$/;

/** The terms of a condition, less the kinds that the optimizer adds: null checks, Bloom filters and pruning. */
export function userTermsOf(condition: Expression | null): Expression[] {
  return termsOf(condition).filter((term) => term.kind !== 'call' || !OPTIMIZER_CHECK.test(term.name));
}
