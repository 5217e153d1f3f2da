import '../common/disposable';
import { runFile, type FileOptions, type TestResult } from './run-file';

/** A worker says each result, and ends each file with the paths that it depends on. */
export type WorkerMessage = { readonly result: TestResult } | { readonly uses: readonly string[] };

const say = (message: WorkerMessage): void => void process.send!(message);

process.on('message', ({ file, options }: { file: string; options: FileOptions }) => {
  void runFile(file, options, (result) => say({ result })).then((uses) => say({ uses }));
});
process.on('disconnect', () => process.exit());
