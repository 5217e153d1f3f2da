import { JavaException } from '../../java/errors';
import { callMath } from '../../java/math';
import { intValue, parseLong, wrapLong } from '../../java/numbers';
import { cast } from '../casts';
import { type Method, method } from './define';

function arithmetic(whole: (a: bigint, b: bigint) => bigint, decimal: (a: number, b: number) => number): Method {
  return method({ on: 'NUMBER', takes: ['NUMBER'], gives: 'NUMBER' }, (left, [argument]) => {
    const right = argument();
    if (right === null) return null;
    if (typeof left === 'bigint' && typeof right === 'bigint') return wrapLong(whole(left, right));
    return decimal(Number(left), Number(right));
  });
}

function comparison(test: (a: bigint | number, b: bigint | number) => boolean): Method {
  return method({ on: 'NUMBER', takes: ['NUMBER'], gives: 'BOOLEAN', ifNull: false }, (left, [argument]) => {
    const right = argument();
    return right !== null && (typeof left === typeof right ? test(left, right) : test(Number(left), Number(right)));
  });
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new JavaException('a whole number is divided by zero');
  return value;
}

// prettier-ignore
export const NUMBER_METHODS: Record<string, Method> = {
  plus: arithmetic((a, b) => a + b, (a, b) => a + b),
  minus: arithmetic((a, b) => a - b, (a, b) => a - b),
  multiply: arithmetic((a, b) => a * b, (a, b) => a * b),
  divide: arithmetic((a, b) => a / divisor(b), (a, b) => a / b),
  mod: arithmetic((a, b) => a % divisor(b), (a, b) => a % b),
  gt: comparison((a, b) => a > b),
  ge: comparison((a, b) => a >= b),
  lt: comparison((a, b) => a < b),
  le: comparison((a, b) => a <= b),
  toNumber: { arity: [0, 0], build: (subject) => cast(subject, 'WHOLE_NUMBER') },
  toDecimal: { arity: [0, 0], build: (subject) => cast(subject, 'DECIMAL') },
  toRadix: method(
    { on: 'WHOLE_NUMBER', takes: ['WHOLE_NUMBER'], optional: ['WHOLE_NUMBER'], gives: 'STRING' },
    (value, [argument, width]) => {
      const base = argument();
      if (base === null) return null;
      const radix = intValue(base);
      return value.toString(radix < 2 || radix > 36 ? 10 : radix).padStart(intValue(width?.() ?? 0n), '0');
    },
  ),
  fromRadix: method({ on: 'STRING', takes: ['WHOLE_NUMBER'], gives: 'WHOLE_NUMBER' }, (text, [argument]) => {
    const radix = argument();
    return radix === null ? null : parseLong(text, intValue(radix));
  }),
  math: {
    arity: [1, 2],
    build(input, [argument, ...more]) {
      const name = cast(argument!, 'STRING');
      const operands = [input, ...more].map((operand) => cast(operand, 'NUMBER'));
      return {
        type: 'NUMBER',
        subject: operands[0],
        evaluate(run) {
          const methodName = name.evaluate(run);
          const first = methodName === null ? null : operands[0]!.evaluate(run);
          const second = first === null ? null : operands[1]?.evaluate(run);
          return second === null ? null : callMath(methodName!, first!, second);
        },
      };
    },
  },
};
