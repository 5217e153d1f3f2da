import { ListenHTTP } from '../../../catalog/public';
import { unreadCount } from './held-input';

test('only sockets on the port of a listener that have unread bytes count', () => {
  const graph = ListenHTTP('#{port}').withParameters({ port: '8081' }).toGraph();
  const sockets = [
    '  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode',
    '   0: 00000000:1F91 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 101',
    '   1: 020012AC:1F91 030012AC:9C40 01 00000000:0000000A 00:00000000 00000000  1000        0 102',
    '   2: 020012AC:1F91 030012AC:9C41 01 00000020:00000000 00:00000000 00000000  1000        0 103',
    '   3: 020012AC:1F90 030012AC:1F91 01 00000000:00000400 00:00000000 00000000  1000        0 104',
  ].join('\n');
  expect(unreadCount(graph.components[0], graph, sockets)).toBe(1);
});
