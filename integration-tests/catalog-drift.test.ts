import { nifiManifest } from '../src/catalog/manifests';
import { imageManifest } from '../tools/image-manifest';

test('the committed facts are those of the NiFi image (else: npm run generate -- --nifi)', async () => {
  expect(nifiManifest()).toEqual(await imageManifest());
});
