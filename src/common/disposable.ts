// Jest 29's sandbox lacks this symbol. Node registers it under this key, which compiled `await using` also uses.
(Symbol as { asyncDispose: symbol }).asyncDispose ??= Symbol.for('nodejs.asyncDispose');
