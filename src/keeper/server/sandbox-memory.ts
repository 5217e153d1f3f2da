import type { EngineName } from '../../engines/engine';
import type { Helper } from '../../sandbox/helper/helper';

/** Measuring takes a few milliseconds, which is as long as some tests do. */
const MEASURE_EVERY_MS = 2000;

/** What one container holds of the daemon's memory: an estimate, until it has been measured. */
export interface Size {
  mb: number;
  readonly engine?: EngineName;
  /** Set once there is something to measure. An engine that is still booting would seem too small. */
  containerId?: string;
  isMeasured?: boolean;
}

/** The memory that the containers of one sandbox hold. */
export class SandboxMemory {
  readonly #helper: Helper;
  readonly #sizes = new Set<Size>();
  #isDue = false;

  constructor(helper: Helper) {
    this.#helper = helper;
  }

  get mb(): number {
    return [...this.#sizes].reduce((sum, { mb }) => sum + mb, 0);
  }

  measuredSizesOf(engine: EngineName): number[] {
    return [...this.#sizes].flatMap((size) => (size.engine === engine && size.isMeasured ? size.mb : []));
  }

  add(size: Size): Size {
    this.#sizes.add(size);
    return size;
  }

  drop(size: Size): void {
    this.#sizes.delete(size);
  }

  dropContainer(id: string): void {
    for (const size of this.#sizes) if (size.containerId === id) this.drop(size);
  }

  measureSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => void this.measure().then(() => (this.#isDue = false)), MEASURE_EVERY_MS);
  }

  /** What the helper cannot see, such as a Swarm's task, keeps its estimate. */
  async measure(): Promise<void> {
    const sizes = [...this.#sizes].filter(({ containerId }) => containerId !== undefined);
    const measures = await this.#helper.residentMb(sizes.map(({ containerId }) => containerId!)).catch(() => []);
    for (const [index, mb] of measures.entries()) if (mb > 0) Object.assign(sizes[index]!, { mb, isMeasured: true });
  }
}
