package nifitestkit;

import static nifitestkit.Reflect.call;
import static nifitestkit.Reflect.list;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The way to the objects of the NiFi that runs in this JVM. */
public final class Nifi {
  private static volatile Object beans, controller;

  /** NiFi's FlowController. It is a bean of the REST API's Spring context, so it can be had once NiFi has booted. */
  public static Object controller() throws ReflectiveOperationException {
    if (controller == null) controller = bean("flowController");
    return controller;
  }

  public static Object bean(String name) throws ReflectiveOperationException {
    if (beans == null) beans = findBeans();
    return call(beans, "getBean", name);
  }

  private static Object findBeans() throws ReflectiveOperationException {
    for (Class<?> type : Agent.instrumentation.getAllLoadedClasses()) {
      if (!type.getName().equals("org.springframework.web.context.ContextLoader")) continue;
      List<Object> contexts = new ArrayList<>(((Map<?, ?>) Reflect.field(type, "currentContextPerThread").get(null)).values());
      contexts.add(Reflect.field(type, "currentContext").get(null));
      for (Object context : contexts) {
        if (context != null && Reflect.<Boolean>call(context, "containsBean", "flowController")) return context;
      }
    }
    throw new IllegalStateException("NiFi has no flow controller");
  }

  /** Whether a command has found the controller. After a restart, a flow runs before it can be found. */
  public static boolean isKnown() {
    return controller != null;
  }

  public static Object extensions() throws ReflectiveOperationException {
    return call(controller(), "getExtensionManager");
  }

  public static Object rootGroup() throws ReflectiveOperationException {
    return call(call(controller(), "getFlowManager"), "getRootGroup");
  }

  /** A processor, funnel, port or remote port. */
  public static Object component(String id) throws ReflectiveOperationException {
    return call(call(controller(), "getFlowManager"), "findConnectable", id);
  }

  public static List<Object> components() throws ReflectiveOperationException {
    Object root = rootGroup();
    List<Object> all = list(root, "findAllProcessors");
    for (String kind : List.of("findAllFunnels", "findAllInputPorts", "findAllOutputPorts")) all.addAll(list(root, kind));
    for (Object remote : list(root, "findAllRemoteProcessGroups")) {
      all.addAll(list(remote, "getInputPorts"));
      all.addAll(list(remote, "getOutputPorts"));
    }
    return all;
  }

  /** A component's LifecycleState, with its threads, timers and sessions. Null if it was never started. */
  public static Object lifecycle(Object component) throws ReflectiveOperationException {
    Object manager = call(controller(), "getLifecycleStateManager");
    return Reflect.<Optional<?>>call(manager, "getLifecycleState", Reflect.<Object>call(component, "getIdentifier")).orElse(null);
  }

  /** Makes one of the framework's tasks. Each parameter gets the controller, its context factory or one of `parts`. */
  public static Object task(String name, Object... parts) throws ReflectiveOperationException {
    List<Object> known = new ArrayList<>(List.of(parts));
    known.add(controller());
    known.add(call(controller(), "getRepositoryContextFactory"));
    ClassLoader framework = controller().getClass().getClassLoader();
    Constructor<?> constructor = framework.loadClass("org.apache.nifi.controller.tasks." + name).getConstructors()[0];
    List<Object> arguments = new ArrayList<>();
    for (Class<?> type : constructor.getParameterTypes()) {
      arguments.add(known.stream().filter(type::isInstance).findFirst().orElseThrow());
    }
    return constructor.newInstance(arguments.toArray());
  }
}
