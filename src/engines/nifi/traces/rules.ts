import { CONFIG, DATA } from '../launch';

/** What counts as a trace of a test in NiFi's JVM and container. Check this file against each new release. */

/** The kernel's folders, the cluster's, and those in which NiFi keeps its own books. The JVM's temporary folder is watched. */
export const UNWATCHED_FOLDERS = ['/dev', '/proc', '/sys', '/tmp', CONFIG, DATA, 'work/docs', 'work/jetty', 'work/nar'];

/** The JDK's defaults that are put back after a test. */
export const DEFAULT_FIELDS = Object.entries({
  'java.lang.Thread': ['defaultUncaughtExceptionHandler'],
  'java.net.Authenticator': ['theAuthenticator'],
  'java.net.CookieHandler': ['cookieHandler'],
  'java.net.HttpURLConnection': ['followRedirects'],
  'java.net.ProxySelector': ['theProxySelector'],
  'java.net.ResponseCache': ['theResponseCache'],
  'java.util.Locale': ['defaultLocale', 'defaultDisplayLocale', 'defaultFormatLocale'],
  'javax.net.ssl.HttpsURLConnection': ['defaultHostnameVerifier', 'defaultSSLSocketFactory'],
  'javax.net.ssl.SSLContext': ['defaultContext'],
}).flatMap(([type, fields]) => fields.map((field) => `${type}#${field}`));

/** Paths from NiFi's flow controller to its counters and bulletins. */
export const EMPTIED_MAPS = ['counterRepositoryRef/processorCounters', 'getBulletinRepository()/bulletinStoreMap'];

/** The JDK reads most of its properties once, so putting one back may not undo it. */
export const LATCHED_PROPERTY = /^(javax?|jdk|sun|com\.sun|https|file|nifi)\.(?!font\.)/;

/** Threads that NiFi, the JDK and common libraries start for their own upkeep. None runs code of a flow that has gone. */
export const UPKEEP_THREAD = new RegExp(
  `^(${[
    'nifi-testkit agent',
    'NiFi Web Server',
    'Site-to-Site',
    // It serves the Python process that lists the processors, and runs none of them.
    'NiFiGatewayConnection Thread for Controller Controller',
    'Exodus',
    'process reaper',
    'Keep-Alive-Timer',
    'Cleaner-\\d',
    '(Read|Write)-(Poller|Updater)',
    'MasterPoller',
    'VirtualThread-(unparker|unblocker)',
    'HttpClient-\\d+-SelectorManager',
    'OkHttp (TaskRunner|ConnectionPool)',
    'Okio Watchdog',
    'globalEventExecutor',
    'DFA-cache-cleaner',
    'PIC-Cleaner',
    'commons-pool-evictor',
    'PostgreSQL-JDBC-(Cleaner|SharedTimer)',
    'mysql-cj-abandoned-connection-cleanup',
    'idle-connection-reaper',
    'java-sdk-http-connection-reaper',
  ].join('|')})`,
);

export const REQUEST_LOGGER = 'org.apache.nifi.web.server.RequestLog';
/** In a line of that log, a request that may change NiFi. Site-to-site only carries data. */
export const CHANGING_REQUEST = '(?<=")(POST|PUT|PATCH|DELETE) /nifi-api/(?!data-transfer/)[^ ?]*';

/** Scripts and drivers bring new classes with each test. Past this many, a new JVM is smaller and as quick. */
export const MAX_CLASSES = 150_000;
