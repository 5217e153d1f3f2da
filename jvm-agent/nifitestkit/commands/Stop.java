package nifitestkit.commands;

import java.util.List;
import java.util.concurrent.TimeUnit;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;
import nifitestkit.flow.Group;
import nifitestkit.flow.Stateless;
import nifitestkit.watch.Transactions;

/** Asks NiFi to stop the processors and ports of a group. */
public final class Stop implements Command {
  private static final long PATIENCE_NANOS = 20_000_000, GROUP_PATIENCE_NANOS = 2_000_000_000;

  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    stopStateless(group);
    List<Object> processors = group.scheduled("Processors", "STOP_PROCESSORS_FILTER");
    // If NiFi finds a processor in the middle of a run, it looks again only after 100 ms.
    for (Object processor : processors) for (Timer timer : Timer.of(Nifi.lifecycle(processor))) timer.future().cancel(false);
    long end = System.nanoTime() + PATIENCE_NANOS;
    for (Object processor : processors) {
      while (Reflect.<Integer>call(processor, "getActiveThreadCount") > 0 && System.nanoTime() < end) Thread.sleep(0, 200_000);
    }
    Group.each(processors, "stopProcessor");
    Group.each(group.scheduled("InputPorts", "STOP_PORTS_FILTER"), "stopInputPort");
    Group.each(group.scheduled("OutputPorts", "STOP_PORTS_FILTER"), "stopOutputPort");
    return true;
  }

  /** NiFi takes 5 to 10 s to stop a stateless group in the middle of a run. */
  private static void stopStateless(Group group) throws Exception {
    Transactions.isEnding = true;
    long end = System.nanoTime() + GROUP_PATIENCE_NANOS;
    for (Object node : Stateless.nodesIn(group.node())) {
      Object lifecycle = Nifi.lifecycle(node);
      Reflect.call(node, "yield", 1L, TimeUnit.DAYS);
      while (lifecycle != null && Reflect.<Integer>call(lifecycle, "getActiveThreadCount") > 0 && System.nanoTime() < end) Thread.sleep(0, 200_000);
    }
    group.eachStateless("stopProcessing");
  }
}
