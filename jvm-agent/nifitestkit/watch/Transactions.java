package nifitestkit.watch;

import static nifitestkit.Reflect.call;
import static nifitestkit.Reflect.get;
import static nifitestkit.watch.Hooks.attempt;
import static nifitestkit.watch.Hooks.pass;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import nifitestkit.Reflect;

/** What HookWeaver has NiFi's stateless engine call. Each hook does what NiFi meant to do, and takes note of it. */
public final class Transactions {
  private static final long LOOK_MS = 5;
  /** The latest of each run of a group, by the provenance repository that NiFi makes for that run. */
  private static final Map<Object, Transaction> LATEST = new ConcurrentHashMap<>();
  /** Those that NiFi has yet to commit or roll back, by their results. It commits the transactions of a run together. */
  private static final Map<Object, Transaction> FINISHED = new ConcurrentHashMap<>();
  private static final Set<Transaction> RUNNING = ConcurrentHashMap.newKeySet();
  private static final ThreadLocal<Transaction> OWN = new ThreadLocal<>();
  private static final Set<Object> CUT_SHORT = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Set when a flow is about to be stopped. A transaction that has FlowFiles is then cancelled, which is no rollback to report. */
  public static volatile boolean isEnding;

  public static void clear() {
    isEnding = false;
    LATEST.clear();
    FINISHED.clear();
    RUNNING.clear();
  }

  /** When the first of a group's running transactions times out. Null if none has any FlowFile. */
  public static Long endMsOf(String groupId) throws ReflectiveOperationException {
    List<Long> ends = new ArrayList<>();
    for (Transaction each : RUNNING) if (each.groupId.equals(groupId) && !each.isEmpty()) ends.add(each.endMs);
    return ends.isEmpty() ? null : Collections.min(ends);
  }

  /** How many transactions hold FlowFiles that a source has brought, by the source's id. */
  public static Map<String, Integer> held() throws ReflectiveOperationException {
    Map<String, Integer> counts = new HashMap<>();
    for (Collection<Transaction> some : List.of(RUNNING, FINISHED.values())) {
      for (Transaction each : some) if (each.holder() instanceof String id) counts.merge(id, 1, Integer::sum);
    }
    return counts;
  }

  /** The FlowFiles that running transactions have taken from an input port's queues. */
  public static List<Object> takenAt(Object port) throws ReflectiveOperationException {
    List<Object> flowFiles = new ArrayList<>();
    for (Transaction each : RUNNING) {
      for (Object input : new ArrayList<>(each.inputs())) if (call(input, "getInputPort") == port) flowFiles.add(call(input, "getInputFlowFile"));
    }
    return flowFiles;
  }

  /** Null for the repository of the standard engine. */
  static Transaction over(Object provenance) {
    return LATEST.get(provenance);
  }

  public static Object trigger(Object flow, Object context) throws Throwable {
    OWN.remove();
    attempt(() -> {
      Transaction transaction = new Transaction(context);
      OWN.set(transaction);
      RUNNING.add(transaction);
      LATEST.put(transaction.provenance, transaction);
    });
    return pass(flow, "trigger", context);
  }

  /** The group's timeout runs on the cluster's clock. NiFi's second wait, after it has cancelled, stays on real time. */
  public static Optional<?> getResult(Object trigger, long limit, TimeUnit unit) throws Throwable {
    Transaction transaction = OWN.get();
    boolean isFirst = transaction != null && unit == TimeUnit.MILLISECONDS;
    Optional<?> result;
    do result = (Optional<?>) pass(trigger, "getResult", isFirst ? LOOK_MS : limit, unit);
    while (isFirst && result.isEmpty() && TestkitClock.currentTimeMillis() < transaction.endMs && !(isEnding && !transaction.isEmpty()));
    if (transaction == null) return result;
    if (result.orElse(null) instanceof Object found) attempt(() -> finish(transaction, found));
    else if (isFirst && !transaction.isStopping()) attempt(transaction::timeOut);
    return result;
  }

  public static void acknowledge(Object result) throws Throwable {
    attempt(() -> end(result, null, true));
    pass(result, "acknowledge");
  }

  public static void abort(Object result, Throwable cause) throws Throwable {
    attempt(() -> end(result, cause, false));
    pass(result, "abort", cause);
  }

  /** One FlowFile leaves by an output port. Its own record comes after those of its clones for further connections. */
  public static int distributeFlowFiles(Object clones) throws Throwable {
    attempt(() -> {
      Object task = OWN.get().task;
      List<Object> records = Reflect.list(clones, "getRepositoryRecords");
      Object own = records.removeLast(), flowFile = call(own, "getCurrent"), queue = call(own, "getDestination");
      Commit commit = Commit.atPort(portBefore(queue, task), flowFile, queue, get(task, "nifiContentRepository"));
      for (Object record : records) commit.addClone(flowFile, record);
      commit.write();
    });
    return (int) pass(clones, "distributeFlowFiles");
  }

  /** The group drops what has expired before its input port by itself, with no session. */
  public static Object poll(Object queue, Object expired) throws Throwable {
    Object flowFile = pass(queue, "poll", expired);
    attempt(() -> {
      for (Object each : (Collection<?>) expired) {
        Object uuid = call(each, "getAttribute", "uuid");
        Journal.MOVES.append(List.of(List.of("event", "EXPIRE", uuid, List.of(), List.of()), Arrays.asList("removed", null, uuid, call(queue, "getIdentifier"))));
      }
    });
    return flowFile;
  }

  public static void onTrigger(Object component, Object context, Object sessions) throws Throwable {
    boolean[] hasThrown = {true};
    attempt(() -> Runs.begin(call(component, "getIdentifier")));
    try {
      pass(component, "onTrigger", context, sessions);
      hasThrown[0] = false;
    } finally {
      Runs.end();
      attempt(() -> {
        if (over(get(sessions, "provenanceEventRepository")) instanceof Transaction transaction) transaction.ran(component, hasThrown[0]);
      });
    }
  }

  private static void finish(Transaction transaction, Object result) throws Exception {
    transaction.readInputs();
    FINISHED.put(result, transaction);
    RUNNING.remove(transaction);
    // NiFi would look for more input for the rest of 100 ms before it commits.
    if (transaction.isEmpty() && Reflect.<Boolean>get(transaction.task, "allowBatch")) {
      CUT_SHORT.add(transaction.task);
      allowBatch(transaction.task, false);
    }
  }

  private static void end(Object result, Throwable cause, boolean isCommitted) throws Exception {
    Transaction transaction = FINISHED.get(result);
    if (transaction == null) return;
    LATEST.remove(transaction.provenance, transaction);
    if (CUT_SHORT.remove(transaction.task)) allowBatch(transaction.task, true);
    if (isCommitted) transaction.commit();
    else transaction.rollBack(cause);
    FINISHED.remove(result);
  }

  private static void allowBatch(Object task, boolean isAllowed) throws ReflectiveOperationException {
    Reflect.field(task.getClass(), "allowBatch").setBoolean(task, isAllowed);
  }

  private static Object portBefore(Object queue, Object task) throws ReflectiveOperationException {
    for (Object port : Reflect.<Map<?, ?>>get(task, "outputPorts").values()) {
      for (Object connection : Reflect.list(port, "getConnections")) if (call(connection, "getFlowFileQueue") == queue) return port;
    }
    throw new IllegalStateException("No output port leads to " + queue);
  }
}
