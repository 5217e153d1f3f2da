import { LINE } from './field';
import { LIMITS, TOO_DEEP, unreadable } from './limits';

type Children = Record<string, unknown>;

interface OpenElement {
  readonly line: number;
  children?: Children;
  text: string;
}

/** An element becomes its text, or an object of its children, in which a repeated name holds an array. */
export function parseXml(text: string, file: string): unknown {
  const { SaxesParser } = require('saxes') as typeof import('saxes');
  const parser = new SaxesParser();
  const fail = (reason: string): never => {
    throw unreadable(file, `line ${parser.line}, column ${parser.column}`, reason);
  };
  const document: OpenElement = { line: 1, text: '' };
  const open = [document];
  const append = (more: string): void => void (open.at(-1)!.text += more);
  let isAtEnd = false;

  parser.on('error', ({ message }) => {
    const reason = message.replace(/^\d+:\d+: /, '').replace(/[:.].*/s, '');
    fail(isAtEnd ? 'the XML ends too early. The file may be truncated' : `this is not valid XML (${reason})`);
  });
  parser.on('doctype', () => fail('it has a DOCTYPE, which can define entities and which no NiFi template has'));
  parser.on('text', append);
  parser.on('cdata', append);
  parser.on('opentag', () => {
    if (open.push({ line: parser.line, text: '' }) > LIMITS.nesting) fail(TOO_DEEP);
  });
  parser.on('closetag', ({ name }) => {
    const element = open.pop()!;
    const parent = open.at(-1)!;
    const value = element.children ?? element.text;
    const siblings = (parent.children ??= Object.create(null, { [LINE]: { value: parent.line } }) as Children);
    const earlier = siblings[name];
    if (Array.isArray(earlier)) earlier.push(value);
    else siblings[name] = earlier === undefined ? value : [earlier, value];
  });
  parser.write(text);
  isAtEnd = true;
  parser.close();
  return document.children;
}
