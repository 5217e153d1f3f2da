import { needsOf } from './early-boot';

test.each([
  ['new LocalTestCluster()', true, undefined],
  ['new DockerTestCluster({ keepWarmMs: 1 })', true, undefined],
  ['new DockerTestCluster(validator)', false, 'engine'],
  ["new DockerTestCluster({ engine: 'embedded' })", true, 'sandbox'],
  ['new DockerTestCluster(); cluster.deployFlow(flow, { image })', true, 'sandbox'],
  ["new DockerTestCluster(); loadFlow('a.json')", false, 'sandbox'],
  ["new DockerTestCluster(); loadFlow('a.json')", true, 'engine'],
])('%s, with a version set: %s, needs %s', (source, isVersionSet, needs) => {
  expect(needsOf(source, isVersionSet)).toBe(needs);
});
