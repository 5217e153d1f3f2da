export const SHOWN_ITEMS = 5;

/** What follows a quotation that was cut short. */
export const CUT_OFF = '"... (';

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function listed(items: readonly string[], total = items.length): string {
  return items.slice(0, SHOWN_ITEMS).join(', ') + (total > SHOWN_ITEMS ? ` and ${total - SHOWN_ITEMS} more` : '');
}
