import { counted } from '../../common/text';
import { timed } from '../../common/trace';
import type { Docker } from '../../docker/docker';
import { DRIVERS } from '../../engines/drivers';
import type { EngineName } from '../../engines/engine';
import { DockerSandbox, HELPER_MEMORY_MB } from './docker-sandbox';
import { Losses } from './losses';
import type { Tenant } from './tenant';

/** The share of the daemon's memory that a run's containers should stay within. */
const MEMORY_SHARE = 0.5;
/** Leaves most of a network's addresses to the test that leases it. */
const MAX_IDLE_ENGINES_PER_SANDBOX = 6;
const MAX_IDLE_SANDBOXES = 16;
/** If no lease ends for this long, the holders may be waiting for the one who waits, which then goes ahead. */
const PATIENCE_MS = 60_000;

/** A lease as the pool counts it. Until its engine has booted, it counts for what that engine will take. */
interface Claim {
  readonly tenant: Tenant;
  readonly engine: EngineName;
  sandbox?: DockerSandbox;
}

/** The sandboxes of one run. A cluster gets one to itself, and its engines stay for the next cluster. */
export class Pool {
  readonly losses = new Losses();
  readonly #docker: Docker;
  readonly #isSwarm: boolean;
  readonly #claims = new Set<Claim>();
  /** Idle sandboxes, the longest unused first. */
  readonly #idle: DockerSandbox[] = [];
  /** The claims that wait for memory, the oldest first, each with what lets it go on. */
  readonly #waiting = new Map<Claim, () => void>();
  #patience: NodeJS.Timeout | undefined;

  constructor(docker: Docker, isSwarm: boolean) {
    this.#docker = docker;
    this.#isSwarm = isSwarm;
  }

  /** Prefers a sandbox that has the engine which the cluster is likely to ask for, and waits for one if memory is short. */
  async take(engine: EngineName, tenant: Tenant): Promise<DockerSandbox> {
    const claim: Claim = { tenant, engine };
    if (this.#mayGo(claim)) this.#admit(claim);
    else await this.#waitInLine(claim);
    if (claim.sandbox) {
      tenant.trace('lease', `took a sandbox with ${counted(claim.sandbox.stock.length, 'idle engine')}`);
      return claim.sandbox;
    }
    try {
      const making = DockerSandbox.create(this.#docker, this.#isSwarm, tenant.progress);
      return (claim.sandbox = await timed(making, (outcome) => tenant.trace('lease', `a new sandbox ${outcome}`)));
    } catch (error) {
      this.#claims.delete(claim);
      this.#moveLine();
      throw error;
    }
  }

  giveBack(sandbox: DockerSandbox): void {
    this.#dropClaimOn(sandbox);
    this.#idle.push(sandbox);
    while (sandbox.stock.length > MAX_IDLE_ENGINES_PER_SANDBOX)
      this.#evict(sandbox, `over ${MAX_IDLE_ENGINES_PER_SANDBOX} engines were idle`);
    this.#moveLine();
    // What has just been in use fitted, and removing it would make each test boot.
    this.makeRoom(0, sandbox);
  }

  /** What cannot be removed now is tried again when the keeper ends. */
  async discard(sandbox: DockerSandbox): Promise<void> {
    if (this.#idle.includes(sandbox)) this.#idle.splice(this.#idle.indexOf(sandbox), 1);
    await sandbox.destroy().catch(() => {});
    if (this.#dropClaimOn(sandbox)) this.#moveLine();
  }

  /** What an engine of this kind takes: as much as the largest that is running, or else its driver's estimate. */
  sizeOf(engine: EngineName): number {
    const sizes = this.#all.flatMap(({ memory }) => memory.measuredSizesOf(engine));
    return sizes.length > 0 ? Math.max(...sizes) : DRIVERS[engine]().memoryMb;
  }

  hasRoomFor(neededMb: number): boolean {
    return this.#all.reduce((sum, { memory }) => sum + memory.mb, neededMb) <= this.#budgetMb;
  }

  /** Whether a boot now would take no processor from a test. */
  get hasFreeCpu(): boolean {
    return this.#claims.size < this.#docker.facts.cpus;
  }

  /** Removes what has been idle longest, empty sandboxes first, until `neededMb` more would fit. */
  makeRoom(neededMb: number, spared?: DockerSandbox): void {
    const isOver = (): boolean => this.#idle.length > MAX_IDLE_SANDBOXES || !this.hasRoomFor(neededMb);
    const isEmpty = ({ stock }: DockerSandbox): number => Number(stock.length === 0);
    const reason = `a run keeps within half of the daemon's ${this.#docker.facts.memoryMb} MB`;
    for (const sandbox of this.#idle.toSorted((first, second) => isEmpty(second) - isEmpty(first))) {
      if (sandbox === spared) continue;
      while (sandbox.stock.length > 0 && isOver()) this.#evict(sandbox, reason);
      if (isOver()) void this.discard(sandbox);
    }
    if (neededMb === 0) return;
    for (const sandbox of this.#all) while (sandbox.stock.length > 0 && isOver()) this.#evict(sandbox, reason);
  }

  get #all(): DockerSandbox[] {
    return [...this.#idle, ...[...this.#claims].flatMap(({ sandbox }) => sandbox ?? [])];
  }

  get #budgetMb(): number {
    return this.#docker.facts.memoryMb * MEMORY_SHARE;
  }

  #evict(sandbox: DockerSandbox, reason: string): void {
    const { spec, ready, size, isNew } = sandbox.stock.shift()!;
    if (!isNew) this.losses.add(spec, `it was removed, because ${reason}`);
    sandbox.memory.drop(size);
    ready.then(({ running }) => sandbox.remove(running)).catch(() => {});
  }

  #warmFor(engine: EngineName): DockerSandbox | undefined {
    const having = (isWanted: (isNew: boolean) => boolean): DockerSandbox | undefined =>
      this.#idle.findLast(({ stock }) => stock.some(({ spec, isNew }) => spec.engine === engine && isWanted(isNew)));
    return having((isNew) => !isNew) ?? having(() => true);
  }

  /** A worker that holds a cluster never waits for another, since it may need both to end either. */
  #mayGo(claim: Claim): boolean {
    const claims = [...this.#claims];
    if (claims.length === 0 || this.#isSwarm || this.#warmFor(claim.engine)) return true;
    if (claims.some(({ tenant }) => tenant.worker === claim.tenant.worker)) return true;
    const needOf = ({ engine, sandbox }: Claim): number =>
      Math.max(sandbox?.memory.mb ?? 0, HELPER_MEMORY_MB + this.sizeOf(engine));
    return claims.reduce((sum, each) => sum + needOf(each), needOf(claim)) <= this.#budgetMb;
  }

  #admit(claim: Claim): void {
    for (const broken of this.#idle.filter(({ isIntact }) => !isIntact)) void this.discard(broken);
    claim.sandbox = this.#warmFor(claim.engine) ?? this.#idle.at(-1);
    if (claim.sandbox) this.#idle.splice(this.#idle.indexOf(claim.sandbox), 1);
    this.#claims.add(claim);
  }

  #waitInLine(claim: Claim): Promise<void> {
    const turn = new Promise<void>((resolve) => this.#waiting.set(claim, resolve));
    if (this.#waiting.size === 1) this.#moveLine();
    const subject = `one more "${claim.engine}" would not fit in memory; the wait for another test's`;
    return timed(turn, (outcome) => claim.tenant.trace('lease', `${subject} ${outcome}`));
  }

  #moveLine(overdue?: Claim): void {
    for (const [claim, go] of this.#waiting) {
      if (claim !== overdue && !this.#mayGo(claim)) continue;
      this.#waiting.delete(claim);
      this.#admit(claim);
      go();
    }
    clearTimeout(this.#patience);
    const [first] = this.#waiting.keys();
    if (first) this.#patience = setTimeout(() => this.#moveLine(first), PATIENCE_MS);
  }

  #dropClaimOn(sandbox: DockerSandbox): boolean {
    return [...this.#claims].some((claim) => claim.sandbox === sandbox && this.#claims.delete(claim));
  }
}
