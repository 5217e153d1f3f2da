import { DockerTestCluster, loadFlow, type StubHandler, type StubRequest } from 'nifi-testkit';

const customers = [
  { id: 1, name: 'Ada' },
  { id: 2, name: 'Grace' },
  { id: 3, name: 'Edsger' },
];

/** Answers as the CRM does, with two customers on a page. */
function answerPage({ url, headers }: StubRequest) {
  expect(headers.get('authorization')).toBe('Bearer test-token');
  const page = Number(url.searchParams.get('page'));
  return Response.json({
    customers: customers.slice(page * 2 - 2, page * 2),
    nextPage: page * 2 < customers.length ? page + 1 : null,
  });
}

/** Puts stubs under the host names that production has, and then starts the flow. */
async function start(cluster: DockerTestCluster, answer: StubHandler) {
  const token = { access_token: 'test-token', token_type: 'Bearer', expires_in: 3600 };
  const login = await cluster.stub('login.example.com', 443, () => Response.json(token), { tls: true });
  const crm = await cluster.stub('crm.example.com', 443, answer, { tls: true });
  const exported = await loadFlow('customers.json');
  await cluster.deployFlow(exported.withParameters({ 'client.secret': 'test-secret' }));
  return { login, crm };
}

test('logs in once, and fetches every page', async () => {
  await using cluster = new DockerTestCluster({ now: '2026-03-02T08:50:00Z' });
  const { login, crm } = await start(cluster, answerPage);

  await cluster.clock.advance('15 min');

  await expect(cluster).toHaveRecords(customers);
  expect(crm.requests.map(({ url }) => url.search)).toEqual(['?page=1', '?page=2']);
  expect(login.requests).toHaveLength(1);
});

test('asks again for a page that the CRM could not give', async () => {
  await using cluster = new DockerTestCluster({ now: '2026-03-02T08:50:00Z' });
  let calls = 0;
  const { crm } = await start(cluster, (request) =>
    ++calls === 2 ? new Response('busy', { status: 503 }) : answerPage(request),
  );

  await cluster.clock.advance('15 min');

  await expect(cluster).toHaveRecords(customers);
  expect(crm.requests.map(({ url }) => url.search)).toEqual(['?page=1', '?page=2', '?page=2']);
});
