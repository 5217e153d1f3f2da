package nifitestkit.commands;

import java.util.List;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;
import nifitestkit.flow.Group;

/** Asks NiFi to stop the processors and ports of a group. */
public final class Stop implements Command {
  private static final long PATIENCE_NANOS = 20_000_000;

  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    group.eachStateless("stopProcessing");
    List<Object> processors = group.all("Processors", "STOP_PROCESSORS_FILTER");
    // If NiFi finds a processor in the middle of a run, it looks again only after 100 ms.
    for (Object processor : processors) for (Timer timer : Timer.of(Nifi.lifecycle(processor))) timer.future().cancel(false);
    long end = System.nanoTime() + PATIENCE_NANOS;
    for (Object processor : processors) {
      while (Reflect.<Integer>call(processor, "getActiveThreadCount") > 0 && System.nanoTime() < end) Thread.sleep(0, 200_000);
    }
    Group.each(processors, "stopProcessor");
    Group.each(group.all("InputPorts", "STOP_PORTS_FILTER"), "stopInputPort");
    Group.each(group.all("OutputPorts", "STOP_PORTS_FILTER"), "stopOutputPort");
    return true;
  }
}
