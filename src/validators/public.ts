export type { ExpectedContent } from './content';
export {
  EmptyFilesOutputValidator,
  MultiFileOutputValidator,
  NamedFilesOutputValidator,
  NoOutputValidator,
  SingleFileOutputValidator,
} from './files';
export { JsonOutputValidator } from './json';
export { LinesOutputValidator } from './lines';
export { outputValidator, type MatchOptions, type Mismatch, type OutputFile, type OutputValidator } from './validator';
export { RecordsOutputValidator, type RecordOptions } from './records';
export type { CsvOptions } from '../records/csv';
export type { HasRecords, ReadRecordsOptions, RecordFormat } from '../records/read';
