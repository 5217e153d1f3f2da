package nifitestkit.commands;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;
import nifitestkit.flow.Stateless;
import nifitestkit.watch.Hooks;
import nifitestkit.watch.Transactions;

/** The running components, and then the queues that hold anything. In that order, a counted run's output is seen. */
public final class Look implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    long now = TestkitClock.currentTimeMillis();
    List<Object> components = new ArrayList<>();
    for (Object component : Nifi.components()) {
      Object runner = Stateless.runnerOf(component), lifecycle = Nifi.lifecycle(runner);
      if (lifecycle != null && Reflect.<Boolean>call(lifecycle, "isScheduled")) {
        components.add(component(component, runner, lifecycle));
      }
    }
    List<Object> queues = new ArrayList<>();
    for (Object connection : Reflect.list(Nifi.rootGroup(), "findAllConnections")) {
      Object queue = call(connection, "getFlowFileQueue");
      if (!Reflect.<Boolean>call(queue, "isEmpty")) queues.add(queue(connection, queue));
    }
    return Map.of("nowMs", now, "components", components, "queues", queues);
  }

  /** A component of a stateless group is shown with the runs of that group. */
  private static Object component(Object component, Object runner, Object lifecycle) throws Exception {
    List<Timer> timers = Timer.of(lifecycle);
    long restNanos = timers.isEmpty() ? 0 : Long.MAX_VALUE;
    for (Timer timer : timers) restNanos = Math.min(restNanos, timer.future().getDelay(NANOSECONDS));
    String id = call(runner, "getIdentifier");
    Map<String, Object> facts = new HashMap<>();
    facts.put("id", call(component, "getIdentifier"));
    facts.put("nextRunMs", TestkitClock.currentTimeMillis() + Math.ceilDiv(restNanos, 1_000_000) + 1);
    facts.put("yieldEndMs", call(runner, "getYieldExpiration"));
    facts.put("threads", call(lifecycle, "getActiveThreadCount"));
    facts.put("needsNoInput", Reflect.<Boolean>call(runner, "isTriggerWhenEmpty") || (isUnfed(component) && isUnfed(runner)));
    if (runner != component && Transactions.endMsOf(id) instanceof Long endMs) facts.put("transactionEndMs", endMs);
    facts.put("runs", Hooks.RUNS.getOrDefault(id, 0L));
    facts.put("moved", Hooks.MOVED.getOrDefault(id, 0L));
    return facts;
  }

  private static boolean isUnfed(Object component) throws Exception {
    for (Object connection : Reflect.list(component, "getIncomingConnections")) {
      if (Reflect.<Object>call(connection, "getSource") != component) return false;
    }
    return true;
  }

  private static Object queue(Object connection, Object queue) throws Exception {
    Map<String, Object> facts = new HashMap<>();
    facts.put("id", call(connection, "getIdentifier"));
    facts.put("sourceId", call(call(connection, "getSource"), "getIdentifier"));
    facts.put("destinationId", call(call(connection, "getDestination"), "getIdentifier"));
    facts.put("count", call(call(queue, "size"), "getObjectCount"));
    facts.put("availability", call(queue, "getFlowFileAvailability"));
    facts.put("isFull", call(queue, "isFull"));
    return facts;
  }
}
