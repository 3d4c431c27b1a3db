import { partsOf, toText, type Call, type Expression } from '../plan';
import { WEIGHTS, type Weight } from './weights';

/** Functions whose cost has no bound, because it grows with the value or with the user's own code. */
export type CostlyKind = 'regex' | 'json' | 'hashing' | 'date-text' | 'array' | 'user-code';

/** The first match counts. */
const CLASSES: [names: RegExp, weight: Weight, costly?: CostlyKind][] = [
  [/^(regexp|rlike$|split$|sentences$|xpath|str_to_map$|parse_url$)/, 'regexNsPerCall', 'regex'],
  [/^(get_json_object|json_(tuple|array_length|object_keys))$/, 'getJsonObjectNsPerCall', 'json'],
  [/^((from|to|parse|try_parse)_(json|xml|avro|protobuf)|jsontostructs|structstojson)$/, 'fromJsonNsPerCall', 'json'],
  [/^(from|to)_csv$/, 'fromCsvNsPerCall', 'json'],
  [/^(md5|sha[12]?|(try_)?aes_(en|de)crypt)$/, 'cryptographicHashNsPerCall', 'hashing'],
  [/^(gettimestamp|(try_)?to_(unix_)?timestamp|unix_timestamp|to_date)$/, 'timestampParseNsPerCall', 'date-text'],
  [/^(date_format|from_unixtime)$/, 'timestampFormatNsPerCall', 'date-text'],
  [/^(transform|filter|exists|forall|aggregate|reduce|zip_with|sequence|sort_array)$/, 'higherOrderNsPerCall', 'array'],
  [/^(array_(distinct|except|intersect|sort|union)|arrays_|levenshtein$)/, 'higherOrderNsPerCall', 'array'],
  [/^(udf|scalaudf|hive\w*udf|reflect|java_method)\b/, 'regexNsPerCall', 'user-code'],
  [/^(hash|xxhash64|crc32|murmur3hash)$/, 'hashNsPerCall'],
  [/^(checkoverflow|makedecimal|round|bround)$/, 'decimalNsPerCall'],
  [
    /^(sum|count|min|max|avg|first|last|isn(ot)?null|coalesce|if|abs|greatest|least|pmod|size|floor|ceil)$/,
    'arithmeticNsPerCall',
  ],
];

/** A cast to one of these nearly always widens a number, which parses and formats nothing. */
const PLAIN_TYPE = /^(tinyint|smallint|int|bigint|float|double|boolean|binary)$/;

const classesByName = new Map<string, (typeof CLASSES)[number] | undefined>();

function classOf({ name }: Call): (typeof CLASSES)[number] | undefined {
  if (!classesByName.has(name))
    classesByName.set(
      name,
      CLASSES.find(([names]) => names.test(name)),
    );
  return classesByName.get(name);
}

/** Spark prints `RLIKE` as a call or as an operator, by version. */
const isRegexOperation = (part: Expression): boolean => part.kind === 'operation' && part.symbol === 'RLIKE';

export function costlyKindOf(part: Expression): CostlyKind | null {
  if (isRegexOperation(part)) return 'regex';
  return (part.kind === 'call' && classOf(part)?.[2]) || null;
}

/** Of this part alone, without its arguments. */
export function nsPerCall(part: Expression): number {
  if (isRegexOperation(part)) return WEIGHTS.regexNsPerCall;
  switch (part.kind) {
    case 'call':
      return WEIGHTS[classOf(part)?.[1] ?? 'stringFunctionNsPerCall'];
    case 'cast':
      return PLAIN_TYPE.test(part.type) ? WEIGHTS.arithmeticNsPerCall : WEIGHTS.castNsPerCall;
    case 'operation':
      return part.symbol === 'LIKE' ? WEIGHTS.stringFunctionNsPerCall : WEIGHTS.arithmeticNsPerCall;
    case 'case':
    case 'field':
    case 'item':
      return WEIGHTS.arithmeticNsPerCall;
    default:
      return 0;
  }
}

export interface ExpressionCost {
  /** One output column, term of a condition or function of the operator. */
  expression: Expression;
  nsPerRow: number;
  isCostly: boolean;
}

/** Spark computes a repeated subexpression once for each row, so a costly call counts where it first appears. */
export function expressionCosts(expressions: Expression[]): ExpressionCost[] {
  const computed = new Set<string>();
  const isNew = (part: Expression): boolean => computed.size < computed.add(toText(part)).size;
  return expressions.flatMap((expression) => {
    if (expression.kind === 'column') return [];
    const parts = partsOf(expression).filter((part) => costlyKindOf(part) === null || isNew(part));
    const nsPerRow = parts.reduce((sum, part) => sum + nsPerCall(part), 0);
    return nsPerRow > 0 ? [{ expression, nsPerRow, isCostly: parts.some(costlyKindOf) }] : [];
  });
}
