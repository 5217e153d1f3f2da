import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_INPUTS, download } from './debian';
import { copyJdk, maven } from './java';
import { inScratch, requireTool } from './shell';
import { digest, dockerBuild, imageStep } from './step';

const TAG = 'nifi-testkit/nifi:2.3.0';
const PACKAGED_HERE = ['standard-nar', 'update-attribute-nar'];
const DEBIAN_PACKAGES = ['python3', 'python3-venv'];

export function buildNifi(base: Promise<void>): Promise<void> {
  const source = join(__dirname, 'nifi');
  return imageStep(TAG, digest([BASE_INPUTS, ...DEBIAN_PACKAGES], source), (label) =>
    inScratch('nifi', async (folder) => {
      requireTool('apt-get');
      cpSync(source, folder, { recursive: true });
      const context = join(folder, 'image');
      await Promise.all([
        gatherFromMaven(join(folder, 'maven'), context),
        copyJdk(join(context, 'jdk')),
        base.then(() => download(DEBIAN_PACKAGES, join(context, 'packages'), 'nifi-apt')),
      ]);
      await dockerBuild(TAG, label, context);
    }),
  );
}

async function gatherFromMaven(project: string, context: string): Promise<void> {
  const lib = join(context, 'lib');
  await maven('--file', project, 'package');
  cpSync(join(project, 'published/target/python'), join(context, 'python'), { recursive: true });
  cpSync(join(project, 'published/target/lib'), lib, { recursive: true });
  for (const module of PACKAGED_HERE) {
    const target = join(project, module, 'target');
    for (const nar of readdirSync(target).filter((name) => name.endsWith('.nar'))) {
      cpSync(join(target, nar), join(lib, nar));
    }
  }
}
