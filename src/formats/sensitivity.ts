import type { Catalog } from '../catalog/catalog';
import { enabledExtensions } from '../catalog/validate';
import type { FlowGraph } from '../flow/graph';
import { parameterReferences, parametersOf } from '../flow/parameters';
import type { FlowProblem } from '../flow/problems';

/** NiFi's rules for parameters in sensitive properties. A flow in MiNiFi C++'s own spelling is judged by the agent's. */
export function sensitivityProblems(graph: FlowGraph, catalog: Catalog): FlowProblem[] {
  if (graph.origin?.dialect === 'minifi-cpp') return [];
  return enabledExtensions(graph)
    .filter((node) => catalog.typeOf(node))
    .flatMap((node) =>
      Object.entries(node.properties).flatMap(([subject, value]) => {
        const isSensitive = node.sensitiveProperties?.includes(subject) ?? false;
        const parameters = parameterReferences(value ?? '').flatMap(
          (name) => parametersOf(graph, node.groupId).get(name) ?? [],
        );
        const problem = (explanation: string): FlowProblem[] => [{ component: node.name, subject, explanation }];
        const other = parameters.find(({ sensitive }) => sensitive !== isSensitive)?.name;
        if (other !== undefined && isSensitive)
          return problem(`is sensitive, and the parameter "${other}" is not. Give that parameter as a Secret`);
        if (other !== undefined)
          return problem(
            `is not sensitive, and the parameter "${other}" is. Give that parameter as plain text, or make a dynamic property sensitive with Secret('#{${other}}')`,
          );
        return isSensitive && parameters.length > 0 && !/^#\{[^{}]*\}$/.test(value!)
          ? problem('is sensitive, so it can refer to a parameter only if it has no other text')
          : [];
      }),
    );
}
