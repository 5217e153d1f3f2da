import { JavaException, refusal } from './errors';
import { exactLong, floorDiv, intValue, longValue, wrapLong } from './numbers';

type Methods<Signature> = Readonly<Record<string, Signature>>;

const abs = (value: bigint): bigint => (value < 0n ? -value : value);
const ceilDiv = (a: bigint, b: bigint): bigint => -floorDiv(-a, b);
const bitsOf = (value: number): bigint => new BigInt64Array(Float64Array.of(value).buffer)[0]!;
const fromBits = (bits: bigint): number => new Float64Array(BigInt64Array.of(bits).buffer)[0]!;

function nextUp(value: number): number {
  if (Number.isNaN(value) || value === Infinity) return value;
  return value === 0 ? Number.MIN_VALUE : fromBits(bitsOf(value) + (value > 0 ? 1n : -1n));
}

function rint(value: number): number {
  const rounded = Math.round(value);
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : rounded;
}

/** The JVM computes these with code for each processor, so only a result that needs no rounding is certain. */
function ifExact(name: string, result: number, isExact: boolean): number {
  if (isExact || Number.isNaN(result)) return result;
  throw refusal(`the last digit of math('${name}'), which depends on the processor`);
}

function pow(base: number, exponent: number): number {
  const isWhole = Number.isInteger(base) && Number.isInteger(exponent) && exponent >= 0 && exponent < 1100;
  const whole = isWhole && base !== 0 ? BigInt(base) ** BigInt(exponent) : undefined;
  if (whole !== undefined && longValue(Number(whole)) === whole) return Number(whole);
  if (exponent === 2) return base * base;
  const isSpecial = [base, exponent].some((value) => value === 0 || value === 1 || !Number.isFinite(value));
  return ifExact('pow', base ** exponent, isSpecial);
}

const OF_LONG: Methods<(a: bigint) => bigint> = {
  abs: (a) => wrapLong(abs(a)),
  absExact: (a) => exactLong(abs(a)),
  negateExact: (a) => exactLong(-a),
  incrementExact: (a) => exactLong(a + 1n),
  decrementExact: (a) => exactLong(a - 1n),
  toIntExact: (a) => exactLong(a << 32n) >> 32n,
};

const OF_DOUBLE: Methods<(a: number) => number | bigint> = {
  abs: Math.abs,
  ceil: Math.ceil,
  floor: Math.floor,
  rint,
  round: (a) => longValue(Math.round(a)),
  signum: Math.sign,
  sqrt: Math.sqrt,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  expm1: Math.expm1,
  log1p: Math.log1p,
  toDegrees: (a) => a * 57.29577951308232,
  toRadians: (a) => a * 0.017453292519943295,
  nextUp,
  nextDown: (a) => -nextUp(-a),
  getExponent: (a) => ((bitsOf(a) >> 52n) & 0x7ffn) - 1023n,
  ulp: (a) => (Number.isFinite(a) ? 2 ** Math.max(-1074, Number((bitsOf(a) >> 52n) & 0x7ffn) - 1075) : Math.abs(a)),
  cbrt: (a) => ifExact('cbrt', Math.cbrt(a), Number.isSafeInteger(a) && Math.round(Math.cbrt(a)) ** 3 === a),
  log: (a) => ifExact('log', Math.log(a), [0, 1, Infinity].includes(a)),
  log10: (a) => ifExact('log10', Math.log10(a), /^(0|10*|Infinity)$/.test(String(a))),
  ...Object.fromEntries(
    (['sin', 'cos', 'tan', 'sinh', 'cosh', 'tanh', 'exp'] as const).map((name) => [
      name,
      (a: number) => ifExact(name, Math[name](a), a === 0 || !Number.isFinite(a)),
    ]),
  ),
};

const DIVISIONS: Methods<(a: bigint, b: bigint) => bigint> = {
  divideExact: (a, b) => exactLong(a / b),
  floorDiv: (a, b) => wrapLong(floorDiv(a, b)),
  floorDivExact: (a, b) => exactLong(floorDiv(a, b)),
  floorMod: (a, b) => a - floorDiv(a, b) * b,
  ceilDiv: (a, b) => wrapLong(ceilDiv(a, b)),
  ceilDivExact: (a, b) => exactLong(ceilDiv(a, b)),
  ceilMod: (a, b) => a - ceilDiv(a, b) * b,
};

const OF_LONGS: Methods<(a: bigint, b: bigint) => bigint> = {
  ...DIVISIONS,
  max: (a, b) => (a > b ? a : b),
  min: (a, b) => (a < b ? a : b),
  addExact: (a, b) => exactLong(a + b),
  subtractExact: (a, b) => exactLong(a - b),
  multiplyExact: (a, b) => exactLong(a * b),
  multiplyHigh: (a, b) => (a * b) >> 64n,
  unsignedMultiplyHigh: (a, b) => wrapLong((BigInt.asUintN(64, a) * BigInt.asUintN(64, b)) >> 64n),
};

const OF_DOUBLES: Methods<(a: number, b: number) => number> = {
  max: Math.max,
  min: Math.min,
  atan2: Math.atan2,
  pow,
  copySign: (a, b) => (bitsOf(b) < 0n && !Number.isNaN(b) ? -Math.abs(a) : Math.abs(a)),
  nextAfter: (a, b) => (a < b ? nextUp(a) : a > b ? -nextUp(-a) : a === b ? b : NaN),
  hypot: (a, b) => ifExact('hypot', Math.hypot(a, b), a === 0 || b === 0),
  IEEEremainder: (a, b) => ifExact('IEEEremainder', a % b, Math.abs(a % b) < Math.abs(b) / 2),
};

const OF_DOUBLE_AND_LONG: Methods<(a: number, b: bigint) => number> = {
  scalb(a, b) {
    const exponent = intValue(b);
    if (Math.abs(exponent) > 1000) throw refusal(`math('scalb') by ${exponent}`);
    return a * Number(1n << BigInt(Math.abs(exponent))) ** Math.sign(exponent);
  },
};

/** Calls the method of `java.lang.Math` whose parameters have exactly the types of the operands. */
export function callMath(name: string, first: bigint | number, second?: bigint | number): bigint | number {
  const types = (second === undefined ? [first] : [first, second]).map((operand) =>
    typeof operand === 'bigint' ? 'long' : 'double',
  );
  const methods = {
    long: OF_LONG,
    double: OF_DOUBLE,
    'long,long': OF_LONGS,
    'double,double': OF_DOUBLES,
    'double,long': OF_DOUBLE_AND_LONG,
  }[types.join()] as Methods<(a: unknown, b: unknown) => bigint | number> | undefined;
  if (!methods || !Object.hasOwn(methods, name)) {
    throw new JavaException(`Java has no Math.${name}(${types.join(', ')}); toDecimal() makes a double of a long`);
  }
  if (second === 0n && Object.hasOwn(DIVISIONS, name)) throw new JavaException(`Math.${name} divides by zero`);
  return methods[name]!(first, second);
}
