/** As much of ASN.1's distinguished encoding as a certificate needs. */

export function tagged(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const length = digits(body.length, 256);
  return Buffer.concat([Buffer.of(tag, ...(body.length < 0x80 ? length : [0x80 | length.length, ...length])), body]);
}

export function sequence(...parts: readonly Uint8Array[]): Buffer {
  return tagged(0x30, ...parts);
}

export function objectId(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
  const arcs = [first * 40 + second, ...rest].map((arc) => digits(arc, 128));
  return tagged(
    0x06,
    Buffer.from(arcs.flatMap((arc) => arc.map((digit, at) => (at < arc.length - 1 ? digit | 0x80 : digit)))),
  );
}

/** From 1950 to the date that RFC 5280 gives for no end, since a cluster's clock may tell any time. */
export const ANY_TIME = sequence(
  tagged(0x17, Buffer.from('500101000000Z')),
  tagged(0x18, Buffer.from('99991231235959Z')),
);

export const TRUE = tagged(0x01, Buffer.of(0xff));

function digits(value: number, base: number): number[] {
  return value < base ? [value] : [...digits(Math.floor(value / base), base), value % base];
}
