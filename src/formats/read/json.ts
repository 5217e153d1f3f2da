import { LIMITS, placeOf, TOO_DEEP, unreadable } from './limits';

export function parseJson(text: string, file: string): unknown {
  checkNesting(text, file);
  try {
    return JSON.parse(text);
  } catch {
    // The built-in message often has no place, and quotes the text instead.
    const { visit, printParseErrorCode } = require('jsonc-parser') as typeof import('jsonc-parser');
    const onError = (code: Parameters<typeof printParseErrorCode>[0], offset: number, length: number): never => {
      const words = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
      const reason =
        offset + length >= text.trimEnd().length &&
        words !== 'End Of File Expected' &&
        !/[}\]]/.test(text.charAt(offset))
          ? 'the JSON ends too early. The file may be truncated'
          : `this is not valid JSON (${words.toLowerCase()})`;
      throw unreadable(file, placeOf(text, offset), reason);
    };
    visit(text, { onError }, { disallowComments: true });
    throw unreadable(file, undefined, 'this is not valid JSON');
  }
}

function checkNesting(text: string, file: string): void {
  let depth = 0;
  let inString = false;
  for (let offset = 0; offset < text.length; offset++) {
    const char = text[offset];
    if (char === '"') inString = !inString;
    else if (inString) offset += char === '\\' ? 1 : 0;
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > LIMITS.nesting) {
      throw unreadable(file, placeOf(text, offset), TOO_DEEP);
    }
  }
}
