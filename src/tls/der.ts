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

export function utcTime(timeMs: number): Buffer {
  return tagged(0x17, Buffer.from(`${new Date(timeMs).toISOString().slice(2, 19).replace(/\D/g, '')}Z`));
}

export const TRUE = tagged(0x01, Buffer.of(0xff));

function digits(value: number, base: number): number[] {
  return value < base ? [value] : [...digits(Math.floor(value / base), base), value % base];
}
