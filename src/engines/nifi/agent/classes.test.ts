import { staleSources } from '../../../../tools/jvm-agent';

test("the agent's classes were compiled from its sources as they are; if not, run `npm run generate`", () => {
  expect(staleSources()).toEqual([]);
});
