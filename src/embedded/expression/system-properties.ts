import { refusal } from '../java/errors';

/** The same in every JVM that runs NiFi 2 on Linux. */
const FIXED: ReadonlyMap<string, string> = new Map([
  ['line.separator', '\n'],
  ['file.separator', '/'],
  ['path.separator', ':'],
  ['file.encoding', 'UTF-8'],
  ['os.name', 'Linux'],
]);

/** Set by the JVM or by NiFi's start script, to values that depend on the installation. */
const INSTALLED = [
  /^user\.(name|home|dir|language|country|timezone)$/,
  /^(os\.(arch|version)|(native|stdout|stderr)\.encoding|jdk\.debug|nifi\.properties\.file\.path)$/,
  /^java\.(home|io|version|vendor|class|library|runtime|specification|vm|awt|net|protocol|security)(\.|$)/,
  /^(sun\.(arch|boot|cpu|io|java|jnu|management|net)|javax\.security|org\.apache\.nifi\.(bootstrap|management))\./,
];

/** What an expression reads under a name that is neither an attribute nor an environment variable. */
export function systemProperty(name: string): string | undefined {
  if (INSTALLED.some((names) => names.test(name)))
    throw refusal(`Java's system property ${name}, which depends on the installation`);
  return FIXED.get(name);
}
