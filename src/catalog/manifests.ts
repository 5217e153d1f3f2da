import type { Manifest } from './types';

type Facts = { readonly manifest: Manifest };

/** What the image `nifi-testkit/nifi:2.3.0` has installed. */
export function nifiManifest(): Manifest {
  return (require('./generated/nifi-manifest') as Facts).manifest;
}

/** What MiNiFi C++ 0.99.2 has with its standard, expression language, CivetWeb and RocksDB extensions. */
export function minifiCppManifest(): Manifest {
  return (require('./generated/minifi-cpp-manifest') as Facts).manifest;
}
