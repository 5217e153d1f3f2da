package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Walk;
import nifitestkit.traces.Threads;

/**
 * Ends the Python processes of a flow whose test is over. NiFi would keep one of each type, with all that its
 * modules hold, and would go on trying to load a processor that failed to.
 */
public final class StopPython implements Command {
  private static final long PATIENCE_MS = 10_000;

  @Override
  public Object run(List<String> arguments) throws Exception {
    for (Thread thread : Threads.all()) {
      if (thread.getName().contains("Initialize Python Processor ")) thread.interrupt();
      if (thread.getName().matches("(Re-)?Initialize .*|Remove Python Processor .*")) thread.join(PATIENCE_MS);
    }
    Object bridge = Reflect.get(call(Nifi.controller(), "getPythonBridge"), "delegate");
    synchronized (bridge) {
      for (Object process : Walk.from(bridge, "processesByProcessorType/*/*")) call(process, "shutdown");
      for (String name : List.of("processesByProcessorType", "processorCountByType")) Reflect.<Map<?, ?>>get(bridge, name).clear();
    }
    return true;
  }
}
