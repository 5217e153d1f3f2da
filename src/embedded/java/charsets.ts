import { excerpt, JavaException, refusal } from './errors';
import { lazy, memoized } from './memo';

/** A character set that treats bad input as Java does: U+FFFD when it decodes, `?` when it encodes. */
export interface Charset {
  /** `new String(bytes, charset)`. */
  decode(bytes: Buffer): string;
  /** `text.getBytes(charset)`. */
  encode(text: string): Buffer;
}

const iconv = lazy(() => require('iconv-lite') as typeof import('iconv-lite'));

export const UTF_8: Charset = {
  decode(bytes) {
    const text = bytes.toString();
    if (!text.includes('\ufffd')) return text;
    // Java counts an encoded surrogate as one malformed character, Node as three.
    return Buffer.from(bytes.toString('latin1').replace(/\xed[\xa0-\xbf][\x80-\xbf]?/g, '\xff'), 'latin1').toString();
  },
  encode: (text) => Buffer.from(text.replace(/\p{Cs}/gu, '?')),
};

function utf16(order: 'le' | 'be'): Charset {
  return {
    decode(bytes) {
      // Java drops the unit after an unpaired high surrogate with it, and so it does an odd last byte.
      const text = iconv().decode(bytes, `utf16${order}`, { stripBOM: false });
      const decoded = text.replace(/[\ud800-\udbff][^]?|[\udc00-\udfff]/g, (units) =>
        units.codePointAt(0)! > 0xffff ? units : '\ufffd',
      );
      const endsInHalfPair = (/[\ud800-\udbff]{0,99}$/.exec(text.slice(-99))![0].length & 1) === 1;
      return bytes.length % 2 === 1 && !endsInHalfPair ? `${decoded}\ufffd` : decoded;
    },
    encode: (text) => iconv().encode(text.replace(/\p{Cs}/gu, '\ufffd'), `utf16${order}`),
  };
}

const UTF_16LE = utf16('le');
const UTF_16BE = utf16('be');
const UTF_16: Charset = {
  decode(bytes) {
    const mark = bytes.toString('hex', 0, 2);
    if (mark === 'fffe') return UTF_16LE.decode(bytes.subarray(2));
    return UTF_16BE.decode(mark === 'feff' ? bytes.subarray(2) : bytes);
  },
  encode: (text) => UTF_16BE.encode(text && `\ufeff${text}`),
};

function singleByte(name: string): Charset {
  return {
    decode: (bytes) => iconv().decode(bytes, name),
    // Java writes one `?` for a whole astral character, and has no byte for U+FFFD.
    encode: (text) => iconv().encode(text.replace(/[\u{10000}-\u{10ffff}\ufffd]/gu, '?'), name),
  };
}

const UNICODE: readonly (readonly [RegExp, Charset])[] = [
  [/^(utf-?8|unicode-1-1-utf-8)$/, UTF_8],
  [/^(utf[-_]?16|unicode|unicodebig)$/, UTF_16],
  [/^((x-)?utf-16be|utf_16be|unicodebigunmarked|iso-10646-ucs-2)$/, UTF_16BE],
  [/^((x-)?utf-16le|utf_16le|unicodelittleunmarked)$/, UTF_16LE],
];

const SINGLE_BYTE =
  /^((us-)?ascii|iso(-8859-|8859_|8859-|_8859-)([1-79]|13|15)|iso-8859-8|latin[1-59]|(windows-|cp)125[0-47]|koi8-[ru]|(ibm|cp)(437|850|852|866))$/;

/** Names that may be among Java's 170 other character sets and their aliases. */
const PLAUSIBLE =
  /^(x-|ibm|cp|cs|ccsid|ms|iso|windows|ext|pc-|asmo|elot|sun_|x0|cns|st_|iscii|euc|gb|big5|shift|sjis|jis|ks|koi|tis|utf[-_]?32|cesu|ebcdic|mac|latin|l\d|ansi|ecma|unicode|\d|(us|arabic|greek8?|hebrew|cyrillic|johab|pck|ascii7)$)/;

/** `Charset.forName`. Throws a `JavaException` for a name that Java lacks, and refuses a set that only Java has. */
export const charsetFor = memoized((name): Charset => {
  const folded = name.toLowerCase();
  const unicode = UNICODE.find(([names]) => names.test(folded));
  if (unicode) return unicode[1];
  if (SINGLE_BYTE.test(folded)) return singleByte(folded);
  if (PLAUSIBLE.test(folded) && /^[\w.:+-]+$/.test(name)) throw refusal(`the character set ${excerpt(name)}`);
  throw new JavaException(`${excerpt(name)} is not a character set that Java knows`);
});
