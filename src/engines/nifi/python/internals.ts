/** What the adapter relies on in NiFi's support for Python. Check this file against each new release. */

export const SOURCE_INTERFACE = 'org.apache.nifi.python.processor.FlowFileSource';

/** What a Python process prints, such as the output of pip, goes to this logger at the level INFO. */
export const OUTPUT_LOGGER = 'org.apache.nifi.py4j.ProcessLog';

/** NiFi's verdict on a processor that did not load or start, and the line of its log that has the cause. */
export const LOAD_FAILURES = [
  { step: 'install', verdict: /^Failed to download one or more/, logged: /^Failed to download dependencies/ },
  { step: 'load', verdict: /^Failed to parse or load/, logged: /^Failed to load code/ },
  { step: 'start', verdict: /^failed to start: py4j\./, logged: /Failed to properly initialize/ },
] as const;

/** How pip and uv name a requirement that no wheel meets. */
export const NO_DISTRIBUTION = /No matching distribution found for (\S+)|Because (\S+) was not found/;
