import { readFileSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { ContentStore } from './content';

const PAGE_ITEMS = 2000;

/** A list that only grows. Full pages go to disk, so a flow that never stops does not fill the memory. */
export class Journal<Item> {
  readonly #store: ContentStore;
  readonly #pages: string[] = [];
  #latest: Item[] = [];

  constructor(store: ContentStore) {
    this.#store = store;
  }

  get length(): number {
    return this.#pages.length * PAGE_ITEMS + this.#latest.length;
  }

  push(item: Item): void {
    if (this.#latest.push(item) < PAGE_ITEMS) return;
    const page = this.#store.newFile();
    writeFileSync(page, serialize(this.#latest));
    this.#pages.push(page);
    this.#latest = [];
  }

  from(offset = 0): Item[] {
    const skipped = Math.min(Math.floor(offset / PAGE_ITEMS), this.#pages.length);
    const earlier = this.#pages.slice(skipped).flatMap((page) => deserialize(readFileSync(page)) as Item[]);
    return [...earlier, ...this.#latest].slice(offset - skipped * PAGE_ITEMS);
  }
}
