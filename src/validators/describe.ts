import { isUtf8 } from 'node:buffer';
import { counted, CUT_OFF, listed, SHOWN_ITEMS } from '../common/text';

const SHOWN_CHARACTERS = 80;
const READ_BYTES = 1024 * 1024;

interface Described {
  readonly name: string;
  readonly size: number;
  bytes(): Promise<Buffer>;
}

export function describeBytes(bytes: Uint8Array): string {
  if (!isUtf8(bytes) || bytes.includes(0)) return `${counted(bytes.length, 'byte')} of binary data`;
  const text = Buffer.from(bytes.subarray(0, 4 * SHOWN_CHARACTERS)).toString();
  // A byte order mark would otherwise be a difference that nobody can see.
  const shown = JSON.stringify(text.slice(0, SHOWN_CHARACTERS)).replaceAll('\ufeff', '\\ufeff');
  return text.length > SHOWN_CHARACTERS ? `${shown.slice(0, -1)}${CUT_OFF}${bytes.length} bytes)` : shown;
}

export async function describeFiles(files: readonly Described[]): Promise<string> {
  if (files.length === 0) return 'no files';
  const describe = async (file: Described): Promise<string> =>
    `${file.name} (${file.size > READ_BYTES ? `${file.size} bytes` : describeBytes(await file.bytes())})`;
  return `${counted(files.length, 'file')}: ${listed(await Promise.all(files.slice(0, SHOWN_ITEMS).map(describe)), files.length)}`;
}
