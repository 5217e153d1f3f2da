package nifitestkit.flow;

import static nifitestkit.Reflect.call;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import nifitestkit.Nifi;
import nifitestkit.Reflect;

/** A process group with all that is in it. The REST API does the same, and audits, revises and describes each component besides. */
public record Group(Object node) {
  public static Group of(String id) throws ReflectiveOperationException {
    return new Group(call(call(Nifi.controller(), "getFlowManager"), "getGroup", id));
  }

  /** `kind` is a plural such as `Processors`. */
  public List<Object> all(String kind) throws ReflectiveOperationException {
    return Reflect.list(node, "findAll" + kind);
  }

  /** Those that pass one of NiFi's own filters, such as `START_PORTS_FILTER`. */
  @SuppressWarnings("unchecked")
  public List<Object> all(String kind, String filter) throws ReflectiveOperationException {
    return all(kind).stream().filter((Predicate<Object>) node.getClass().getField(filter).get(null)).toList();
  }

  /** As `all`, without those of a stateless group, which starts and stops its own. */
  public List<Object> scheduled(String kind, String filter) throws ReflectiveOperationException {
    List<Object> found = new ArrayList<>();
    for (Object component : all(kind, filter)) if (Stateless.runnerOf(component) == component) found.add(component);
    return found;
  }

  /** `action` is `startProcessing` or `stopProcessing`. */
  public void eachStateless(String action) throws ReflectiveOperationException {
    for (Object each : Stateless.nodesIn(node)) call(call(each, "getProcessGroup"), action);
  }

  /** Has each component's own group do something to it, such as `startProcessor`. */
  public static void each(List<Object> components, String action) throws ReflectiveOperationException {
    for (Object component : components) call(call(component, "getProcessGroup"), action, component);
  }

  /** Whether nothing runs, and no FlowFile is left. Drops those that are. */
  public boolean drain() throws ReflectiveOperationException {
    for (Object each : Stateless.nodesIn(node)) if (!call(each, "getCurrentState").toString().equals("STOPPED")) return false;
    // Funnels still run, and one may move a FlowFile to a queue that was just seen empty.
    if (!dropQueued() || !dropQueued()) return false;
    try {
      call(node, "verifyCanDelete");
      // The group does not ask whether its remote groups still transmit.
      for (Object remote : all("RemoteProcessGroups")) call(remote, "verifyCanUpdate");
      return true;
    } catch (InvocationTargetException stillRunning) {
      return false;
    }
  }

  private boolean dropQueued() throws ReflectiveOperationException {
    boolean wasEmpty = true;
    for (Object connection : all("Connections")) {
      Object queue = call(connection, "getFlowFileQueue");
      if (Reflect.<Boolean>call(queue, "isEmpty")) continue;
      call(queue, "dropFlowFiles", UUID.randomUUID().toString(), "nifi-testkit");
      wasEmpty = false;
    }
    return wasEmpty;
  }
}
