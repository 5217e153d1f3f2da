import { UpdateAttribute } from '../../catalog/public';
import { Secret } from '../../flow/parts';
import { Secrets } from './secrets';

test('a secret is masked in lower case, and line by line', () => {
  const secrets = new Secrets();
  const key = 'first line\r\nsecond line';
  secrets.learn(UpdateAttribute({ host: Secret('Hidden-Host'), key: Secret(key) }).toGraph());

  expect(secrets.mask(['no host hidden-host', '"second line"'])).toEqual(['no host ********', '"********"']);
});
