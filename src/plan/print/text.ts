import type { Operator } from '../../model/query';
import type { Expression } from '../expression';

const KEY_LENGTH = 400;

function operand(expression: Expression): string {
  const isCompound = expression.kind === 'operation' && expression.args.length > 1;
  return isCompound ? `(${toText(expression)})` : toText(expression);
}

/** For a sentence or a table, never for code: it has no ids, and its strings have no quotes. */
export function toText(expression: Expression): string {
  const list = (items: Expression[]): string => items.map(toText).join(', ');
  switch (expression.kind) {
    case 'column':
      return expression.name;
    case 'literal':
      return expression.text;
    case 'unknown':
      return expression.reason === 'truncated' ? '…' : expression.text.replace(/#\d+L?/g, '');
    case 'subquery':
      return '(subquery)';
    case 'call':
      return `${expression.name}(${expression.distinct ? 'DISTINCT ' : ''}${list(expression.args)})`;
    case 'udf':
      return `${expression.name}(${list(expression.args)})`;
    case 'operation': {
      const { symbol, args } = expression;
      if (symbol === 'IN') return `${operand(args[0])} IN (${list(args.slice(1))})`;
      if (args.length === 1) return `${symbol}${symbol === 'NOT' ? ' ' : ''}${operand(args[0])}`;
      const isLogical = symbol === 'AND' || symbol === 'OR';
      const needsNoBrackets = (side: Expression): boolean =>
        isLogical && side.kind === 'operation' && (side.symbol === symbol || !/^(AND|OR)$/.test(side.symbol));
      return args.map((side) => (needsNoBrackets(side) ? toText(side) : operand(side))).join(` ${symbol} `);
    }
    case 'cast':
      return `${expression.orNull ? 'try_cast' : 'cast'}(${list(expression.args)} as ${expression.type})`;
    case 'case': {
      const last = expression.args.length - 1;
      const word = (index: number): string => (index % 2 === 1 ? 'THEN' : index === last ? 'ELSE' : 'WHEN');
      return `CASE ${expression.args.map((part, index) => `${word(index)} ${toText(part)}`).join(' ')} END`;
    }
    case 'field':
      return `${operand(expression.args[0])}.${expression.name}`;
    case 'item':
      return `${operand(expression.args[0])}[${toText(expression.args[1])}]`;
    case 'alias':
      return `${toText(expression.args[0])} AS ${expression.column.name}`;
    case 'order':
      return `${toText(expression.args[0])}${expression.descending ? ' DESC' : ''}`;
    case 'window': {
      const [call, ...keys] = expression.args;
      const partitionBy = list(keys.filter(({ kind }) => kind !== 'order'));
      const orderBy = list(keys.filter(({ kind }) => kind === 'order'));
      const clauses = [partitionBy && `PARTITION BY ${partitionBy}`, orderBy && `ORDER BY ${orderBy}`];
      return `${toText(call)} OVER (${clauses.filter(Boolean).join(' ')})`;
    }
  }
}

export function shortNameOf({ name }: Operator): string {
  return name.replace(/^Execute /, '');
}

/** The start of what follows an operator's name, tidied for a label. */
export function argumentsText({ name, description }: Operator): string {
  const rest = description.startsWith(name) ? description.slice(name.length) : description;
  const plain = rest
    .slice(0, KEY_LENGTH)
    .replace(/#\d+L?| NULLS (FIRST|LAST)/g, '')
    .replace(/^ ?\[([^\]]*)(\].*)?$/, '$1');
  // Spark nests a chain of conditions so deeply that a short label would be all brackets.
  return plain.trim().replace(/^\({2,}/, '');
}

/** Equal for the same operator in another pass of a loop or micro-batch: ids and numbers are left out. */
export function operatorKey(operator: Operator): string {
  return operator.description.slice(0, KEY_LENGTH).replace(/#\d+L?|\b\d+\b/g, '');
}

/** Equal for operators that do just the same, in any query: only ids are left out. */
export function operatorIdentity(operator: Operator): string {
  return operator.description.replace(/#\d+L?|, \[\w*id=#?\d+\]/g, '');
}

/** Equal for operators that apply the same functions to the same columns, whatever their literals. */
export function operatorShape({ name, description }: Operator): string {
  const words = description.slice(0, KEY_LENGTH).match(/\b\w+[#(]/g) ?? [];
  return name + words.join('');
}
