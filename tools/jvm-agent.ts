import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findJdk, maven } from '../docker/java';
import { CACHE } from '../docker/shell';
import { COMPILED } from '../src/engines/nifi/agent/generated/classes';

const SOURCES = join(__dirname, '../jvm-agent');
const NIFI_API = '2.0.0';
const OUTPUT = join(__dirname, '../src/engines/nifi/agent/generated/classes.ts');

/** The Java files that have changed, come or gone since the agent was compiled. */
export function staleSources(): string[] {
  const hashes = sourceHashes();
  return Object.keys({ ...hashes, ...COMPILED }).filter((source) => hashes[source] !== COMPILED[source]?.sha256);
}

/** Needs a JDK only if a source has changed. */
export async function compileAgent(): Promise<void> {
  if (staleSources().length === 0) return;
  const hashes = sourceHashes();
  const folder = mkdtempSync(join(tmpdir(), 'jvm-agent-'));
  try {
    const javac = join(await findJdk(), 'bin/javac');
    const flags = ['-J-XX:TieredStopAtLevel=1', '-source', '21', '-target', '21', '-Xlint:-options', '-d', folder];
    flags.push('-classpath', await nifiApi());
    const compile = (patch: string, isPatch: boolean): unknown => {
      const sources = Object.keys(hashes).filter((source) => source.startsWith('java.base/') === isPatch);
      return execFileSync(javac, [...flags, `--patch-module=java.base=${patch}`, ...sources], { cwd: SOURCES });
    };
    compile('java.base', true);
    compile(folder, false);
    const entries = Object.entries(hashes).map(([source, sha256]) => {
      const name = source.replace(/^java\.base\/|\.java$/g, '');
      const classes = filesIn(folder)
        .filter((path) => path.replace(/(\$.*)?\.class$/, '') === name)
        .map((path) => [path, readFileSync(join(folder, path), 'base64')]);
      return `  ${JSON.stringify(source)}:\n    ${JSON.stringify({ sha256, classes: Object.fromEntries(classes) })},\n`;
    });
    const type = 'Readonly<Record<string, { sha256: string; classes: Record<string, string> }>>';
    const notice = '// Generated from jvm-agent by `npm run generate`. Do not edit.';
    writeFileSync(OUTPUT, `${notice}\nexport const COMPILED: ${type} = {\n${entries.join('')}};\n`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The mock processor is compiled against the API of the oldest NiFi 2. */
async function nifiApi(): Promise<string> {
  const jar = join(CACHE, `nifi-api-${NIFI_API}.jar`);
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy';
  if (!existsSync(jar))
    await maven(goal, `-Dartifact=org.apache.nifi:nifi-api:${NIFI_API}`, `-DoutputDirectory=${CACHE}`);
  return jar;
}

function sourceHashes(): Record<string, string> {
  const hashOf = (source: string): string =>
    createHash('sha256')
      .update(readFileSync(join(SOURCES, source), 'utf8').replaceAll('\r', ''))
      .digest('hex');
  const sources = filesIn(SOURCES).filter((path) => path.endsWith('.java'));
  return Object.fromEntries(sources.map((source) => [source, hashOf(source)]));
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
}
