import { hostsIn } from './outside';

test.each([
  ['https://api.example.com/v1?key=hunter2', ['api.example.com']],
  ['https://me:hunter2@api.example.com:8443/v1', ['api.example.com:8443']],
  ['https://me:hun/ter@2@api.example.com/v1', ['api.example.com']],
  ['https://me:1234/hunter2@api.example.com/v1', ['api.example.com']],
  ['https://api.example.com/users/me@example.org', ['api.example.com']],
  ['jdbc:postgresql://db:5432/orders?password=hunter2@secret', ['db:5432']],
  ['jdbc:sqlserver://db;user=me;password=hunter2@secret', ['db']],
  ['jdbc:oracle:thin:me/hunter2@db:1521:orders', ['db:1521']],
  ['jdbc:h2:mem:orders', []],
  ['one:9092, two:9092', ['one:9092', 'two:9092']],
  ['http://one:8080/nifi,http://two:8080/nifi', ['one:8080', 'two:8080']],
  ['http://${target}/x', ['${target}']],
])('the hosts in %s are %p', (text, hosts) => expect(hostsIn(text)).toEqual(hosts));
