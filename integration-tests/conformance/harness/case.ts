import type { AnyFlow, Deployment, FlowFileInput, PropertyValue, TestCluster } from 'nifi-testkit';

type Content = string | Uint8Array;

/** By NiFi's names. `{dir}` stands for the case's own folder, here and in the attributes of inputs. */
export type Properties = Readonly<Record<string, PropertyValue>>;

export interface Stage {
  readonly cluster: TestCluster;
  readonly deployment: Deployment;
  /** The name of the case's processor. */
  readonly name: string;
  readonly dir: string;
  /** Adds a file, by its path in the case's folder. */
  readonly put: (path: string, content: Content) => Promise<void>;
}

/** One configured processor and what it is given. It states no expectation: NiFi's answer is the expectation. */
export interface Case {
  readonly properties?: Properties;
  /** UpdateAttribute's rules. */
  readonly annotationData?: string;
  /** Sent in this order. A case without inputs is a source. */
  readonly inputs?: readonly (Content | FlowFileInput)[];
  /** There before the flow starts, by path in the case's folder. What the folder holds at the end is compared. */
  readonly files?: Readonly<Record<string, Content>>;
  /** Such as `30 sec`, for a source that would never rest. */
  readonly period?: string;
  /** Further flows, such as a server for the processor to call. What they give out is not compared. */
  readonly beside?: (dir: string) => readonly AnyFlow[];
  /** Each runs once the flow is quiet. What it returns is compared. */
  readonly steps?: readonly ((stage: Stage) => Promise<unknown>)[];
  /** The processor drops its input's attributes, or makes FlowFiles that lack them. */
  readonly forgetsAttributes?: boolean;
  /** Stands in for the content in the comparison, where a format has ids or times of its own. */
  readonly view?: (content: Buffer) => unknown;
}

export interface Suite {
  /** The simple class name. */
  readonly type: string;
  /** By title. Each must give out at least one FlowFile. */
  readonly cases: Readonly<Record<string, Case>>;
  /** Cases of one input, at which the processor throws: it logs an error, and nothing leaves it. */
  readonly throwing?: Readonly<Record<string, Case>>;
  /** Configurations that are not valid. */
  readonly invalid: Readonly<Record<string, Properties>>;
}

/** A step that gives the levels and messages that the processor has logged, once there are `count`. */
export function logged(count: number) {
  return async ({ deployment, name }: Stage) => {
    const lines = await logsUntil(
      deployment,
      (all) => all.filter(({ component }) => component === name).length >= count,
    );
    return lines.filter(({ component }) => component === name).map(({ level, message }) => `${level}: ${message}`);
  };
}

type Logs = Awaited<ReturnType<Deployment['logs']>>;

/** NiFi's log arrives a little after its work. Gives what there is, if that never becomes enough. */
export async function logsUntil(deployment: Deployment, isEnough: (logs: Logs) => boolean) {
  const deadline = Date.now() + 20_000;
  for (;;) {
    const logs = await deployment.logs();
    if (isEnough(logs) || Date.now() > deadline) return logs;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
