import { graphOf } from '../flow/flow';
import {
  AWSCredentialsProviderControllerService,
  ConsumeKafka,
  Kafka3ConnectionService,
  ListS3,
} from './generated/nifi';
import { systemUsesOf } from './systems';

test.each([
  [undefined, ['s3.amazonaws.com']],
  ['https://s3.eu-west-1.amazonaws.com', ['s3.amazonaws.com']],
  ['https://MinIO.example.com:9000/', ['minio.example.com']],
  ['${ENDPOINT}', []],
])('an S3 processor with the endpoint %s names the hosts %j', (endpointOverrideUrl, hosts) => {
  const awsCredentialsProviderService = AWSCredentialsProviderControllerService();
  const flow = ListS3({ bucket: 'inbox', awsCredentialsProviderService, endpointOverrideUrl });
  expect(systemUsesOf(graphOf(flow, 'test'))).toMatchObject([{ kind: 's3', hosts, obstacle: undefined }]);
});

test.each([
  ['PLAINTEXT', undefined],
  ['SSL', 'uses the security protocol SSL'],
] as const)('a Kafka service with %s names each of its brokers', (securityProtocol, obstacle) => {
  const bootstrapServers = 'one.example.com:9093, PLAINTEXT://two.example.com:9094,';
  const kafkaConnectionService = Kafka3ConnectionService({ bootstrapServers, securityProtocol });
  const flow = ConsumeKafka({ kafkaConnectionService, groupId: 'etl', topics: 'in' });
  const hosts = ['one.example.com', 'two.example.com'];
  expect(systemUsesOf(graphOf(flow, 'test'))).toMatchObject([{ kind: 'kafka', hosts, obstacle }]);
});
