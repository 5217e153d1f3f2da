import type { Duplex } from 'node:stream';
import { codeOf, messageOf, TestkitError } from '../../../common/errors';
import type { ContainerPlan } from '../../../docker/types';
import type { ServerSpec } from '../../../sandbox/servers';

/** How the keeper runs one kind of ready-made server. */
export interface ServerDriver {
  /** The public image, with a tag that names one version. */
  readonly image: string;
  /** The npm packages that `attach` loads. They are optional peer dependencies. */
  readonly libraries: readonly string[];
  /** It must suit the public image and the stand-in alike. */
  plan(spec: ServerSpec): Omit<ContainerPlan, 'image'>;
  /** The ports that refuse connections while the server is stopped. */
  ports(spec: ServerSpec): readonly number[];
  attach(link: ServerLink, spec: ServerSpec): ServerControl | Promise<ServerControl>;
}

export interface ServerLink {
  readonly hostname: string;
  /** Each socket is destroyed when the container ends. */
  connect(port: number): Promise<Duplex>;
}

export interface ServerControl {
  /** The calls that a cluster makes. They take and give plain data. */
  readonly client: object;
  /** Rejects until the server answers. It is called after each start. */
  ping(): Promise<unknown>;
  /**
   * Removes all that a test made, and describes what is left. It runs before the first test too. A server whose
   * description differs from its first is retired, and so is one that rejects.
   */
  reset(): Promise<string>;
}

/** Fails before a container starts if the project lacks a client library. */
export function checkLibraries(kind: string, libraries: readonly string[]): void {
  const missing = libraries.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  throw new TestkitError(
    'UNSUPPORTED',
    `The system "${kind}" needs a client library that this project lacks. Install it with: npm install --save-dev ${missing.join(' ')}`,
  );
}

function isInstalled(name: string): boolean {
  try {
    require.resolve(name);
    return true;
  } catch (error) {
    // A package that only `import` can load is there all the same.
    return codeOf(error) === 'ERR_PACKAGE_PATH_NOT_EXPORTED';
  }
}

/** Opens a connection on first use, and again after it was lost. */
export class Reconnecting<Connection> {
  readonly #open: (onLost: () => void) => Promise<Connection>;
  #current: Promise<Connection> | undefined;

  constructor(open: (onLost: () => void) => Promise<Connection>) {
    this.#open = open;
  }

  get(): Promise<Connection> {
    if (this.#current) return this.#current;
    const forget = (): void => {
      if (this.#current === opening) this.#current = undefined;
    };
    const opening = (this.#current = this.#open(forget));
    opening.catch(forget);
    return opening;
  }

  /** Gives the open connection up, for the caller to close. */
  async take(): Promise<Connection | undefined> {
    const current = this.#current;
    this.#current = undefined;
    return current?.catch(() => undefined);
  }
}

/** For a call that the server refused. A library's own error code would mean nothing to a test. */
export function refusal(subject: string): (cause: unknown) => never {
  return (cause) => {
    throw new TestkitError('BAD_ARGUMENT', `${subject}: ${messageOf(cause)}`, { cause });
  };
}
