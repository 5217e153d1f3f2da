import { componentIn } from './internals';

/** What NiFi logs as an error although the flow under test has done nothing wrong. */

/**
 * These log what goes wrong in a call to NiFi's own API or site-to-site server, such as a client that hangs up. The
 * caller learns the outcome and keeps its data, so it is for the caller to report a problem.
 */
export const CALL_LOGGERS = [
  'org.glassfish.jersey.server.ServerRuntime$Responder',
  'org.apache.nifi.web.api.ApplicationResource',
  'org.apache.nifi.web.api.DataTransferResource',
  'org.apache.nifi.web.api.config.ThrowableMapper',
  'org.apache.nifi.remote.SocketRemoteSiteListener',
  'org.apache.nifi.remote.HttpRemoteSiteListener',
];

/** NiFi stands in for a type that it lacks. `deployFlow` refuses such a component unless it is disabled. */
const MISSING_TYPE = /^Could not (instantiate class of type|create .* creating "Ghost" implementation)/;

/** NiFi's thread pools have no bound, so they refuse a task only while NiFi shuts down, as it does when a test stops it. */
const SHUTTING_DOWN = /^Uncaught Exception in \w+ task\s+java\.util\.concurrent\.RejectedExecutionException/;

/** NiFi logs a rollback up to three times, also one that a failure port handles. The agent logs it once, with its cause. */
const ROLLBACK =
  /^(Failed to execute dataflow|StandardStatelessGroupNode\[.*\] (Failed to trigger Stateless Flow {2}|Stateless Flow timed out))/;

/** Python logs this for each exception that it passes to Java, where the processor reports it. */
const PASSED_TO_JAVA = /^There was an exception while executing the Python Proxy/;

/** NiFi warns of each bundle without documentation, its own among them, when the kit asks what types it has. */
const UNDOCUMENTED = /^There is no extension manifest for bundle/;

export function isForeign(message: string, graphIdOf: (nifiId: string) => string | undefined): boolean {
  return (
    [MISSING_TYPE, SHUTTING_DOWN, ROLLBACK, PASSED_TO_JAVA, UNDOCUMENTED].some((pattern) => pattern.test(message)) ||
    isOfEarlierFlow(message, graphIdOf)
  );
}

/** A thread of a flow that has been removed can still log while the next test runs. A component signs its messages. */
function isOfEarlierFlow(message: string, graphIdOf: (nifiId: string) => string | undefined): boolean {
  const author = componentIn(/^\w+\[.*?\] /.exec(message)?.[0] ?? '');
  return author !== undefined && graphIdOf(author) === undefined;
}
