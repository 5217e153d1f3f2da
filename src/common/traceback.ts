/** How py4j, which joins NiFi to Python, passes an exception on. The traceback ends with an empty line or Java's frames. */
const PASSED_ON =
  /(?:: )?py4j\.Py4JException: An exception was raised by the Python Proxy\. Return Message: (Traceback[^]*?)(?=\n+\tat |\n+py4j\.Py4JException|\s*$)/g;
/** A frame of NiFi's own Python code or of the importer, with its lines of source. */
const FOREIGN_FRAME = /^ {2}File "(?:.*\/python\/(?:framework|api)\/|<frozen ).*\n(?: {4}.*\n)*/gm;

export interface PythonError {
  /** The message, with the exception's one line in the place of the traceback. */
  readonly summary: string;
  /** The lines of the traceback, with only the frames of the user's code and its libraries. */
  readonly traceback: readonly string[];
}

/** The Python exception in a message of NiFi's log, if it has one. */
export function pythonErrorIn(message: string): PythonError | undefined {
  const [found] = message.matchAll(PASSED_ON);
  if (!found) return undefined;
  const traceback = found[1]!.replace(FOREIGN_FRAME, '').split('\n').filter(Boolean);
  const lastFrame = traceback.findLastIndex((line) => line.startsWith('  File "'));
  const exception = traceback.slice(Math.max(0, lastFrame) + 1).find((line) => !line.startsWith(' '));
  return { summary: `${message.slice(0, found.index).trimEnd()}: ${exception}`, traceback };
}
