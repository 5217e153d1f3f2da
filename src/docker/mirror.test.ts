import { pullName } from './mirror';

const through = (mirror, image) => pullName(image, { NIFI_TESTKIT_IMAGE_MIRROR: mirror });

test.each([
  ['apache/nifi:2.3.0', 'mirror.test/hub/apache/nifi:2.3.0'],
  ['node:20-slim', 'mirror.test/hub/library/node:20-slim'],
  ['docker.io/postgres@sha256:ab', 'mirror.test/hub/library/postgres@sha256:ab'],
  ['other.test/team/kafka:1', 'mirror.test/hub/other.test/team/kafka:1'],
  ['other.test:5000/kafka', 'mirror.test/hub/other.test-5000/kafka'],
  ['mirror.test/team/nifi:1', 'mirror.test/team/nifi:1'],
])('%s is pulled as %s', (image, name) => {
  expect(through('mirror.test/hub', image)).toBe(name);
  expect(through(' https://mirror.test/hub/\r', image)).toBe(name);
  expect(through('', image)).toBe(image);
});

test.each(['mirror', 'me:hunter2@mirror.test', 'mirror.test/a b'])('the mirror %j is refused, unquoted', (mirror) => {
  expect(() => through(mirror, 'node')).toThrow(/^NIFI_TESTKIT_IMAGE_MIRROR must be a registry(?!.*hunter2)/);
});
