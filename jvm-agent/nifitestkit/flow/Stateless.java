package nifitestkit.flow;

import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.List;
import nifitestkit.Reflect;
import nifitestkit.Walk;

/** NiFi schedules a stateless group as one component, its node. The node runs copies of the components on the canvas. */
public final class Stateless {
  /** The node of the outermost stateless group that this group is, or is in. Null on the standard engine. */
  public static Object nodeOf(Object group) throws ReflectiveOperationException {
    Object outermost = null;
    for (; group != null; group = call(group, "getParent")) {
      if (call(group, "getExecutionEngine").toString().equals("STATELESS")) outermost = group;
    }
    return outermost == null ? null : Reflect.get(outermost, "statelessGroupNode");
  }

  /** The nodes of the stateless groups within a group, itself included. */
  public static List<Object> nodesIn(Object group) throws ReflectiveOperationException {
    Object own = nodeOf(group);
    if (own != null) return List.of(own);
    List<Object> nodes = new ArrayList<>();
    for (Object child : Reflect.list(group, "getProcessGroups")) nodes.addAll(nodesIn(child));
    return nodes;
  }

  /** What NiFi schedules in order to run a component: its stateless group's node, or else itself. */
  public static Object runnerOf(Object component) throws ReflectiveOperationException {
    Object node = nodeOf(call(component, "getProcessGroup"));
    return node == null ? component : node;
  }

  /** Follows a path from a component, or from each copy that runs in the place of a processor. */
  public static List<Object> walk(Object component, String path) throws ReflectiveOperationException {
    Object runner = runnerOf(component);
    if (runner == component || !Reflect.has(component.getClass(), "getProcessor()")) return Walk.from(component, path);
    List<Object> found = new ArrayList<>();
    for (Object copy : Walk.from(runner, "initializedFlowTasks/*/flow/rootGroup/findAllProcessors()/*")) {
      if (call(copy, "getIdentifier").equals(call(component, "getIdentifier"))) found.addAll(Walk.from(copy, path));
    }
    return found;
  }
}
