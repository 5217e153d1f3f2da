/** Spells out control characters and byte order marks, which a terminal would obey or hide and XML cannot hold. */
export function printable(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\ufeff\ufffe\uffff]/gu,
    (unseen) => `\\u${unseen.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
