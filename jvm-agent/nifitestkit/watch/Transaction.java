package nifitestkit.watch;

import static nifitestkit.Reflect.call;
import static nifitestkit.Reflect.get;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import nifitestkit.Reflect;
import nifitestkit.Walk;

/** One pass through a stateless group. What happens in it goes into the journal only if NiFi commits it. */
final class Transaction {
  /** A component that has run this often while nothing moved shows that the whole group waits. */
  private static final int IDLE_RUNS = 3;
  private static final int SHOWN_NAMES = 3;
  /** As in NiFi's own provenance, since a rollback cannot take back what was sent. */
  private static final Set<String> LASTING_EVENTS = Set.of("SEND", "REMOTE_INVOCATION");

  final Object task, node, provenance;
  final String groupId;
  /** When it times out, on the cluster's clock. */
  final long endMs;
  private final Object invocation;
  private final List<Hooks.Note> notes = new ArrayList<>();
  private final List<Commit> entries = new ArrayList<>();
  private final List<Object> lastingEvents = new ArrayList<>();
  private final Map<Object, Integer> idleRuns = new HashMap<>();
  private int inputsSeen;
  private String sourceId, lastStep, thrower, timeOut;

  Transaction(Object context) throws ReflectiveOperationException {
    task = get(context, "this$0");
    node = get(task, "statelessGroupNode");
    provenance = call(context, "getProvenanceEventRepository");
    invocation = get(call(context, "getFlowFileSupplier"), "invocation");
    groupId = call(node, "getIdentifier");
    endMs = TestkitClock.currentTimeMillis() + Reflect.<Long>get(task, "timeoutMillis");
  }

  synchronized void add(Commit commit, Object component) throws Exception {
    if (commit.isEmpty()) return;
    commit.writeAsTried();
    notes.add(commit::write);
    if (sourceId == null) sourceId = call(component, "getIdentifier");
    String relationships = commit.relationships();
    if (!relationships.isEmpty()) lastStep = call(component, "getName") + " sent a FlowFile to " + relationships;
    moved();
  }

  synchronized void add(List<Object> events) throws Exception {
    notes.add(() -> Events.write(events));
    for (Object event : events) if (event != null && LASTING_EVENTS.contains(call(event, "getEventType").toString())) lastingEvents.add(event);
  }

  /** A transaction that waits never ends its run, so each of its idle laps counts as one. */
  synchronized void ran(Object component, boolean hasThrown) throws Exception {
    if (hasThrown && thrower == null) thrower = call(component, "getName");
    if (inputsSeen != (inputsSeen = inputs().size())) moved();
    if (idleRuns.merge(component, 1, Integer::sum) < IDLE_RUNS) return;
    idleRuns.clear();
    Hooks.RUNS.merge(groupId, 1L, Long::sum);
  }

  /** The source that has brought FlowFiles, if any has. Those from a port still count in their queue. */
  synchronized String holder() throws ReflectiveOperationException {
    return inputs().isEmpty() ? sourceId : null;
  }

  synchronized boolean isEmpty() throws ReflectiveOperationException {
    return sourceId == null && inputs().isEmpty();
  }

  /** Call this before NiFi may free the content of the input. */
  synchronized void readInputs() throws Exception {
    for (Object input : inputs()) entries.add(Commit.atPort(call(input, "getInputPort"), call(input, "getInputFlowFile"), null, get(task, "nifiContentRepository")));
  }

  synchronized void timeOut() throws ReflectiveOperationException {
    Set<String> holders = new TreeSet<>();
    for (Object connection : Walk.from(task, "flow/allConnections/*")) {
      if (!Reflect.<Boolean>call(call(connection, "getFlowFileQueue"), "isEmpty")) holders.add(call(call(connection, "getDestination"), "getName"));
    }
    timeOut = "it took longer than the group's timeout of " + call(call(node, "getProcessGroup"), "getStatelessFlowTimeout")
        + (holders.isEmpty() ? "" : ", with FlowFiles at " + String.join(", ", holders));
  }

  synchronized void commit() throws Exception {
    for (Commit entry : entries) entry.write();
    for (Hooks.Note note : notes) note.take();
  }

  /** Logs an error, unless the input goes to a failure port: there it is followed like any FlowFile that has failed. */
  synchronized void rollBack(Throwable cause) throws Exception {
    Events.write(lastingEvents);
    if (timeOut == null && isStopping()) return;
    Object port = cause != null && Reflect.has(cause.getClass(), "getPortName()") ? Reflect.<Map<?, ?>>get(task, "outputPorts").get(call(cause, "getPortName")) : null;
    String reason = port != null ? (lastStep == null ? "a FlowFile" : lastStep + ", and it") + " reached the failure port " + call(port, "getName")
        : timeOut != null ? timeOut
        : (thrower == null ? "NiFi" : thrower) + " threw " + cause;
    Object logger = Logs.logger("nifitestkit.StatelessGroup");
    if (port != null && !inputs().isEmpty()) {
      for (Commit entry : entries) entry.write();
      String text = "The stateless group " + call(node, "getName") + " rolled back" + ofInputs() + ", because " + reason;
      call(logger, "warn", "StatelessGroup[id=" + call(port, "getIdentifier") + "] " + text);
    } else {
      call(logger, "error", "StatelessGroup[id=" + groupId + "] Rolled back" + ofInputs() + ", because " + reason);
    }
  }

  boolean isStopping() throws ReflectiveOperationException {
    return Transactions.isEnding || call(node, "getDesiredState").toString().equals("STOPPED");
  }

  private String ofInputs() throws ReflectiveOperationException {
    List<String> names = new ArrayList<>();
    for (Object input : inputs()) names.add(call(call(input, "getInputFlowFile"), "getAttribute", "filename"));
    String more = names.size() > SHOWN_NAMES ? " and " + (names.size() - SHOWN_NAMES) + " more" : "";
    return names.isEmpty() ? " a transaction" : " the transaction of " + String.join(", ", names.subList(0, Math.min(names.size(), SHOWN_NAMES))) + more;
  }

  List<Object> inputs() throws ReflectiveOperationException {
    return call(invocation, "getPolledFlowFiles");
  }

  private void moved() {
    idleRuns.clear();
    Hooks.MOVED.merge(groupId, 1L, Long::sum);
  }
}
