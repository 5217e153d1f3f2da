import { UTF_8 } from '../../java/charsets';
import { messageDigest, namespacedUuid } from '../../java/digests';
import { excerpt, JavaException } from '../../java/errors';
import * as escapes from '../../java/escapes';
import { urlDecode, urlEncode } from '../../java/uri';
import { mapping, type Method, method, present } from './define';

const TEXT_AND_TEXT = { on: 'STRING', takes: ['STRING'], gives: 'STRING' } as const;

function base64Decode(text: string): string {
  const digits = /^([A-Za-z\d+/]*)(=*)$/.exec(text);
  const missing = (4 - ((digits?.[1]!.length ?? 1) % 4)) % 4;
  if (missing === 3 || (digits![2] !== '' && digits![2]!.length !== missing)) {
    throw new JavaException(`${excerpt(text)} is not Base64`);
  }
  return UTF_8.decode(Buffer.from(text, 'base64'));
}

export const ENCODING_METHODS: Record<string, Method> = {
  escapeJson: mapping(escapes.escapeJson, ''),
  escapeCsv: mapping(escapes.escapeCsv, ''),
  escapeXml: mapping((text) => escapes.escapeMarkup(text, 'xml'), ''),
  escapeHtml3: mapping((text) => escapes.escapeMarkup(text, 'html3'), ''),
  escapeHtml4: mapping((text) => escapes.escapeMarkup(text, 'html4'), ''),
  unescapeJson: mapping(escapes.unescapeJson, ''),
  unescapeCsv: mapping(escapes.unescapeCsv, ''),
  unescapeXml: mapping((text) => escapes.unescapeMarkup(text, 'xml'), ''),
  unescapeHtml3: mapping((text) => escapes.unescapeMarkup(text, 'html3'), ''),
  unescapeHtml4: mapping((text) => escapes.unescapeMarkup(text, 'html4'), ''),
  urlEncode: mapping(urlEncode),
  urlDecode: mapping(urlDecode),
  base64Encode: mapping((text) => UTF_8.encode(text).toString('base64')),
  base64Decode: mapping(base64Decode),
  hash: method(TEXT_AND_TEXT, (text, [algorithm]) =>
    messageDigest(present(algorithm(), 'the algorithm')).update(UTF_8.encode(text)).digest('hex'),
  ),
  UUID3: method(TEXT_AND_TEXT, (text, [namespace]) => namespacedUuid(3, text, namespace())),
  UUID5: method(TEXT_AND_TEXT, (text, [namespace]) => namespacedUuid(5, text, namespace())),
};
