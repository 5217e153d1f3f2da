import { OLDEST_RELEASE } from '../../catalog/releases';
import { excerpt, JavaException, refusal } from '../java/errors';
import { Scanner } from '../java/scanner';
import { isSince } from '../java/versions';

export type Syntax =
  | { readonly kind: 'string' | 'whole' | 'decimal' | 'keyword' | 'parameter' | 'name'; readonly text: string }
  | Call
  | Chain;

export interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Syntax[];
}

/** One `${subject:call():call()}`. */
export interface Chain {
  readonly kind: 'chain';
  readonly subject: Syntax;
  readonly calls: readonly Call[];
}

const MAX_NESTING = 200;
const MAX_CALLS = 1000;

// A word runs on over quotes and hashes, so NiFi reads `"a"b` as one name.
const WORD = /[^${}()[\],:;/*' \t\r\n]+/y;
const STRING = /"([^"\\\t\r\n]*(?:\\[^][^"\\\t\r\n]*)*)"|'([^'\\\t\r\n]*(?:\\[^][^'\\\t\r\n]*)*)'/y;
const BLANK = /(?:[ \t\r\n]+|#[^{][^\n]*\n)+/y;
const ESCAPES: Readonly<Record<string, string>> = { '"': '"', "'": "'", r: '\r', n: '\n', t: '\t' };

/** Reads one whole `${…}`. It knows the shape of a call, but not which functions exist. */
export class SyntaxReader extends Scanner {
  #calls = 0;
  #takesAnyParameterName = false;

  read(depth: number, nifiVersion: string = OLDEST_RELEASE): Chain {
    this.#takesAnyParameterName = isSince({ nifiVersion }, '2.6.0');
    const chain = this.#readChain(depth);
    this.match(BLANK);
    if (!this.atEnd) this.#fail('the end of the expression');
    return chain;
  }

  #readChain(depth: number): Chain {
    this.#expect('$');
    this.#expect('{');
    const subject = this.#readOperand(depth + 1);
    const calls: Call[] = [];
    while (this.#take(':')) {
      const call = this.#readOperand(depth + 1);
      if (call.kind !== 'call') this.#fail('a call such as toUpper()');
      calls.push(call);
    }
    this.#expect('}');
    return { kind: 'chain', subject, calls };
  }

  #readOperand(depth: number): Syntax {
    if (depth > MAX_NESTING) throw refusal(`an expression nested more than ${MAX_NESTING} deep`);
    this.match(BLANK);
    if (this.sees('$')) return this.#readChain(depth);
    if (this.accept('#{')) return this.#readParameter();
    const token = this.#readToken();
    if (token.kind !== 'name' || !this.#take('(')) return token;
    if (++this.#calls > MAX_CALLS) throw refusal(`an expression with more than ${MAX_CALLS} calls`);
    const args: Syntax[] = [];
    // NiFi's grammar lets toDate begin with a comma.
    if ((token.text === 'toDate' && this.#take(',')) || !this.#take(')')) {
      const isAlone = this.text[this.position - 1] === ',';
      do args.push(this.#readOperand(depth + 1));
      while (!isAlone && this.#take(','));
      this.#expect(')');
    }
    return { kind: 'call', name: token.text, args };
  }

  #readParameter(): Syntax {
    const whole = this.#takesAnyParameterName ? this.match(/(["'])([^}]*)\1\}|([^}]+)\}/y) : undefined;
    if (whole) return { kind: 'parameter', text: whole[2] ?? whole[3]! };
    this.match(BLANK);
    const name = this.#readToken();
    if (name.kind !== 'name' && name.kind !== 'string') this.#fail('the name of a parameter');
    this.#expect('}');
    return { kind: 'parameter', text: name.text };
  }

  #readToken(): Exclude<Syntax, Call | Chain> {
    const start = this.position;
    const word = this.match(WORD)?.[0] ?? '';
    const afterWord = this.position;
    this.position = start;
    const string = this.match(STRING);
    if (string && this.position >= afterWord) {
      const text = (string[1] ?? string[2]!).replace(/\\([^])/g, (all, escaped: string) => ESCAPES[escaped] ?? all);
      return { kind: 'string', text };
    }
    if (!string && /^["']/.test(this.text.charAt(start)) && !/[\t\r\n]/.test(this.text.charAt(afterWord))) {
      this.#fail('a closing quote (a string cannot hold a raw tab or line break)');
    }
    this.position = start;
    const number = this.match(/[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/y)?.[0];
    if (number && (number === word || /^\d/.test(number))) {
      return { kind: /[.eE]/.test(number) ? 'decimal' : 'whole', text: number };
    }
    if (word === '' || word === '.' || word.startsWith('#')) this.#fail('a name or a value');
    this.position = afterWord;
    return { kind: /^(true|false|null)$/.test(word) ? 'keyword' : 'name', text: word };
  }

  #take(symbol: string): boolean {
    this.match(BLANK);
    return this.accept(symbol);
  }

  #expect(symbol: string): void {
    if (!this.#take(symbol)) this.#fail(`"${symbol}"`);
  }

  #fail(expected: string): never {
    const found = this.atEnd ? 'its end' : excerpt(this.text.slice(this.position, this.position + 20));
    throw new JavaException(`expected ${expected} at character ${this.position + 1}, but found ${found}`);
  }
}
