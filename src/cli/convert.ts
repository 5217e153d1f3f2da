import { toMinifiCppConfig } from '../engines/minifi-cpp/public';
import type { FlowSource } from '../flow/graph';
import { loadFlow, toDslSource, toFlowDefinition, toMinifiJavaConfig } from '../formats/public';
import { drawFlow } from '../report/draw-flow';
import { writeNew } from '../feed/folders';

export const FORMATS = {
  nifi: (flow: FlowSource): string => `${JSON.stringify(toFlowDefinition(flow), undefined, 2)}\n`,
  'minifi-cpp': toMinifiCppConfig,
  'minifi-java': toMinifiJavaConfig,
  dsl: toDslSource,
} as const;

export async function convert(
  path: string,
  options: { readonly to: keyof typeof FORMATS; readonly output?: string },
): Promise<void> {
  await emit(FORMATS[options.to](await loadFlow(path)), options.output);
}

export async function graph(path: string, options: { readonly output?: string }): Promise<void> {
  await emit(drawFlow((await loadFlow(path)).toGraph()), options.output);
}

async function emit(text: string, output: string | undefined): Promise<void> {
  if (output === undefined) process.stdout.write(text);
  else await writeNew(output, text);
}
