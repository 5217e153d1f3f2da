import { Catalog } from './catalog';
import { Processor } from './common-factories';
import { minifiCppManifest, nifiManifest } from './manifests';
import { typeProblems } from './validate';

const explained = (type, catalog = new Catalog(nifiManifest())) =>
  typeProblems(Processor(type).toGraph(), catalog)[0].explanation;

test.each([
  ['org.apache.nifi.processors.standard.GetHTTP', 'NiFi 2.0.0 removed it, and its successor is InvokeHTTP.'],
  ['PublishKafka_1_0', 'NiFi 2.0.0 removed it, and its successor is PublishKafka.'],
  ['PutInfluxDB', 'NiFi 2.0.0 removed it, and names no successor.'],
  [
    'org.apache.nifi.processors.standard.JoltTransformJSON',
    'renamed it to org.apache.nifi.processors.jolt.JoltTransformJSON.',
  ],
  ['DistributedMapCacheServer', 'NiFi 2.0.0 renamed it to MapCacheServer.'],
  ['PublishKafka', 'NiFi 2.3.0 has it, but this image lacks its NAR.'],
  ['UpdateGauge', 'It came with NiFi 2.'],
  ['GetFiel', 'Did you mean "GetFile"?'],
])('a missing %s is explained', (type, sentence) => expect(explained(type)).toContain(sentence));

test('only NiFi is said to have an image without a NAR', () => {
  expect(explained('PutS3Object', new Catalog(nifiManifest(), 'embedded'))).toContain(
    "has it. Run this flow with engine: 'nifi'",
  );
  expect(explained('PutS3Object', new Catalog(minifiCppManifest()))).not.toContain('NiFi');
});
