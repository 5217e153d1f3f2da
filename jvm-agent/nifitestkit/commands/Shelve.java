package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.flow.Group;
import nifitestkit.flow.Instances;
import nifitestkit.flow.Stateless;
import nifitestkit.watch.Logs;

/**
 * Empties a group that was asked to stop, and leaves it for Unshelve. False if it is not yet ready for that. Takes the
 * group, and the funnels that the test has added to it.
 */
public final class Shelve implements Command {
  /** The processors that are disabled only while their flow is shelved, so that NiFi does not validate them meanwhile. */
  static volatile List<Object> disabled = List.of();

  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    for (Object processor : group.all("Processors")) if (call(processor, "getPhysicalScheduledState").toString().equals("STOPPING")) return false;
    if (!group.drain()) return false;
    for (String id : arguments.subList(1, arguments.size())) Group.each(List.of(Nifi.component(id)), "removeFunnel");
    disabled = group.all("Processors", "DISABLE_PROCESSORS_FILTER");
    for (Object processor : disabled) {
      call(processor, "disable");
      Reflect.<AtomicLong>get(processor, "yieldExpiration").set(0);
    }
    for (Object node : Stateless.nodesIn(group.node())) Reflect.<AtomicLong>get(node, "yieldExpiration").set(0);
    List<Object> components = new ArrayList<>(disabled);
    components.addAll(group.all("ControllerServices"));
    for (Object component : components) if (Instances.cleansUp(component)) Instances.renew(component);
    forgetHistory();
    // The keeper waits for this line as it does for that of a removal, so the next test gets no earlier one.
    call(Logs.logger(group.node().getClass().getName()), "info", "Shelved " + arguments.get(0));
    return true;
  }

  /** The components keep their ids, so NiFi would show the next test their statistics and provenance. */
  private static void forgetHistory() throws ReflectiveOperationException {
    Object statistics = call(Nifi.controller(), "getFlowFileEventRepository");
    for (Object component : Nifi.components()) call(statistics, "purgeTransferEvents", Reflect.<Object>call(component, "getIdentifier"));
    Object events = Reflect.get(call(Nifi.controller(), "getProvenanceRepository"), "ringBuffer");
    Reflect.field(events.getClass(), "insertionPointer").setInt(events, 0);
    Reflect.field(events.getClass(), "filled").setBoolean(events, false);
  }
}
