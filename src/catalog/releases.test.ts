import { compareVersions, nearestRelease, NIFI_RELEASES } from './releases';

test.each([
  ['2.9.0', '2.9.0'],
  ['2.10.0', '2.10.0'],
  ['2.8.0-SNAPSHOT', '2.8.0'],
  ['2.7.3-SNAPSHOT', '2.7.2'],
  ['2.6.0.4.12.0.0-147', '2.6.0'],
  ['2.12.0', '2.11.0'],
  ['2.0.0-M4', '2.3.0'],
  ['1.28.1', '2.3.0'],
  ['unversioned', '2.3.0'],
  [undefined, '2.3.0'],
])('the release nearest to %s is %s', (version, release) => {
  expect(nearestRelease(version)).toBe(release);
});

test('versions are compared by number, not as text', () => {
  expect([...NIFI_RELEASES].reverse().sort(compareVersions)).toEqual(NIFI_RELEASES);
  expect(compareVersions('2.8.0-SNAPSHOT', '2.8.0')).toBe(0);
});
