import { UpdateAttribute } from 'nifi-testkit';
import { failureOf, onEach, PATIENT } from './support/targets';

onEach(
  (target) => {
    const evaluate = async (expression) => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(UpdateAttribute({ result: expression }));
      await flow.send('UpdateAttribute', { attributes: { order: '{"id":1}' } });
      return (await flow.receive('UpdateAttribute', { count: 1, ...PATIENT }))[0].attributes.result;
    };

    test.each(["${order:jsonPathAdd('$.id', 2)}", "${order:jsonPathPut('$.id', 'a', 2)}"])(
      '%s does not fit the document, and its logged error fails the check',
      async (expression) => expect(await failureOf(evaluate(expression))).toMatch(/logged.*error/),
    );

    test('a path that is not found logs nothing', async () => {
      expect(await evaluate("${order:jsonPath('$.total')}")).toBe('');
    });
  },
  ['local', 'nifi'],
);
