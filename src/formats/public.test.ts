import { toMinifiCppConfig } from '../engines/minifi-cpp/public';
import { drawFlow } from '../report/public';
import { toDslSource, toFlowDefinition, toMinifiJavaConfig } from './public';

test.each(Object.entries({ toFlowDefinition, toDslSource, toMinifiCppConfig, toMinifiJavaConfig, drawFlow }))(
  '%s refuses what is no flow',
  (name, write) => {
    const refusal = (hint) =>
      expect.objectContaining({
        code: 'BAD_ARGUMENT',
        message: `${name} takes a flow from the DSL or from loadFlow.${hint}`,
      });
    expect(() => write(Promise.resolve())).toThrow(refusal(' This is a promise: await it first.'));
    for (const other of [undefined, 'flow.json', {}]) expect(() => write(other)).toThrow(refusal(''));
  },
);
