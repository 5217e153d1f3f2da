package nifitestkit.commands;

import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.traces.Defaults;
import nifitestkit.traces.Ports;
import nifitestkit.traces.Processes;
import nifitestkit.traces.Threads;

/** Notes how the JVM and its container are before a flow, for Sweep. Takes the static fields to put back afterwards. */
public final class Mark implements Command {
  static volatile Processes processes;
  static volatile Threads threads;
  static volatile Defaults defaults;

  @Override
  public Object run(List<String> arguments) throws Exception {
    WatchTraces.files.accept();
    // NiFi may have used the library to describe its processors.
    WatchTraces.sshProviders.undo();
    processes = new Processes();
    threads = new Threads();
    defaults = new Defaults(arguments);
    return Map.of("settings", Defaults.lasting(), "ports", Ports.open());
  }
}
