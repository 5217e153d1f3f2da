/**
 * Places in the manual, which is installed with the package. Each is a path from a project's root, since some messages
 * are made in containers, and files that are written for users get committed.
 */
const MANUAL = {
  start: 'node_modules/nifi-testkit/README.md',
  yamlTests: 'node_modules/nifi-testkit/docs/yaml-tests.md',
  exportedFlows: 'node_modules/nifi-testkit/docs/exported-flows.md',
  neverQuiet: 'node_modules/nifi-testkit/docs/troubleshooting.md#the-cluster-did-not-go-quiet',
  missingType: 'node_modules/nifi-testkit/docs/troubleshooting.md#the-engine-has-no-such-processor',
  noDaemon: 'node_modules/nifi-testkit/docs/troubleshooting.md#the-docker-daemon-cannot-be-reached',
  noImage: 'node_modules/nifi-testkit/docs/troubleshooting.md#an-image-cannot-be-pulled',
};

/** A line for a message or a comment. It has no full stop, which a terminal would take for part of the path. */
export function seeManual(place: keyof typeof MANUAL): string {
  return `Manual: ${MANUAL[place]}`;
}
