import { groupBy } from '../common/collections';
import { isRow, type Row, type Value } from './values';

const MAX_DEPTH = 256;

interface Element {
  readonly fields: [name: string, value: Value][];
  text: string;
}

/** The root is a list if all its children have one name, and fields of their own. Otherwise it is the only record. */
export function readXml(text: string): Row[] {
  const { SaxesParser } = require('saxes') as typeof import('saxes');
  const parser = new SaxesParser();
  const open: Element[] = [{ fields: [], text: '' }];
  const append = (more: string): void => void (open.at(-1)!.text += more);
  let rows: Row[] = [];
  parser.on('text', append);
  parser.on('cdata', append);
  parser.on('opentag', ({ attributes }) => {
    const fields = Object.entries(attributes).filter(([name]) => !/^(xmlns|xsi)(:|$)/.test(name));
    if (open.push({ fields, text: '' }) > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
  });
  parser.on('closetag', ({ name }) => {
    const element = open.pop()!;
    if (open.length > 1) return void open.at(-1)!.fields.push([name, valueOf(element)]);
    const { fields } = element;
    const isList =
      element.text.trim() === '' && fields.every(([each, value]) => each === fields[0]![0] && isRow(value));
    rows = isList ? fields.map(([, value]) => value as Row) : [rowOf(element)];
  });
  parser.write(text).close();
  return rows;
}

function valueOf(element: Element): Value {
  return element.fields.length === 0 ? element.text : rowOf(element);
}

function rowOf({ fields, text }: Element): Row {
  const named = groupBy(text.trim() === '' ? fields : [...fields, ['#text', text] as const], ([name]) => name);
  return Object.fromEntries(
    [...named].map(([name, all]) => [name, all.length === 1 ? all[0]![1] : all.map(([, value]) => value)]),
  );
}
