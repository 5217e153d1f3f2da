import type { EngineName } from 'nifi-testkit';
import { runTest } from './scenarios';

const engines = process.argv.slice(2) as EngineName[];

process.on('message', (index: number) => {
  void runTest(index, engines).then((outcome) => process.send!(outcome));
});
