package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.List;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ThreadPoolExecutor;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;

/**
 * For a flow that was asked to stop. A service or a processor that failed to start sees that only at its next attempt,
 * 30 s later, so this makes those attempts now.
 */
public final class Hurry implements Command {
  private static final List<String> NODES = List.of("StandardControllerServiceNode", "StandardProcessorNode");

  @Override
  public Object run(List<String> arguments) throws Exception {
    Object scheduler = call(Nifi.controller(), "getProcessScheduler");
    for (String pool : List.of("componentLifeCycleThreadPool", "componentMonitoringThreadPool")) {
      for (Runnable each : Reflect.<ThreadPoolExecutor>get(scheduler, pool).getQueue()) {
        if (each instanceof RunnableScheduledFuture<?> future && !future.isPeriodic() && isOfNode(future)) new Timer(future).ring();
      }
    }
    return true;
  }

  /** The JDK wraps a task, and NiFi's executor wraps it in a lambda. */
  private static boolean isOfNode(Object task) throws ReflectiveOperationException {
    if (task == null) return false;
    if (NODES.contains(task.getClass().getNestHost().getSimpleName())) return true;
    for (String inner : List.of("callable", "task", "arg$1", "arg$2")) {
      boolean isWrapper = task.getClass().isHidden() || task.getClass().getPackageName().equals("java.util.concurrent");
      if (isWrapper && Reflect.has(task.getClass(), inner) && isOfNode(Reflect.get(task, inner))) return true;
    }
    return false;
  }
}
