// Jest 29's sandbox lacks this symbol. Node's own has this key, and so does the compiler's fallback for it.
(Symbol as { asyncDispose: symbol }).asyncDispose ??= Symbol.for('nodejs.asyncDispose');
