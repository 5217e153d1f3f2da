/**
 * Which classes in NiFi's JVM read the cluster's clock, by the start of their names. The longest match decides, and a
 * class with none, such as one of a custom NAR or a script, reads the cluster's clock.
 */

export const MOVED_CLASSES = [
  'java/time/Clock',
  'java/util/Date',
  'java/util/GregorianCalendar',
  'sun/util/locale/provider/CalendarProviderImpl',
  'org/apache/nifi/',
  'org/apache/groovy/',
];

const JDK = ['java/', 'javax/', 'jakarta/', 'jdk/', 'sun/', 'com/sun/', 'nifitestkit/'];

/** The five-minute statistics, which the proof of quiet reads, and what serves the harness's calls and site-to-site. */
const NIFI = [
  'controller/FlowController',
  'controller/repository/FileSystemRepository',
  'controller/repository/metrics/',
  'controller/status/',
  'diagnostics/',
  'nar/',
  'remote/',
  'reporting/AbstractEventAccess',
  'reporting/StandardEventAccess',
  'web/',
].map((name) => `org/apache/nifi/${name}`);

/** Servers, clients and drivers. Their peers are on real time, so a jump would only end their sessions. */
const LIBRARIES = [
  'ch/qos/',
  'com/amazonaws/',
  'com/azure/',
  'com/datastax/',
  'com/google/api/',
  'com/google/cloud/',
  'com/hierynomus/',
  'com/hivemq/',
  'com/microsoft/',
  'com/mongodb/',
  'com/mysql/',
  'com/rabbitmq/',
  'com/zaxxer/',
  'io/grpc/',
  'io/lettuce/',
  'io/netty/',
  'jetbrains/',
  'net/schmizz/',
  'okhttp3/',
  'okio/',
  'oracle/',
  'org/apache/',
  'org/eclipse/',
  'org/glassfish/',
  'org/mariadb/',
  'org/postgresql/',
  'org/springframework/',
  'py4j/',
  'reactor/',
  'redis/',
  'software/amazon/',
];

export const REAL_TIME_CLASSES = [...JDK, ...NIFI, ...LIBRARIES];
