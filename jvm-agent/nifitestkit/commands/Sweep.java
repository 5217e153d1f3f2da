package nifitestkit.commands;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Walk;
import nifitestkit.traces.Defaults;
import nifitestkit.traces.Drivers;
import nifitestkit.traces.Ports;

/** Undoes what it can of all that has changed since Mark, and tells the rest. Takes the controller's maps to empty, as paths. */
public final class Sweep implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Map<String, Object> traces = new HashMap<>();
    // What still runs comes first: if nothing does, nothing can change the rest after it was put back.
    traces.put("hadProcesses", Mark.processes.killNew());
    traces.put("threads", Mark.threads.newlyBusy());
    traces.put("ports", Ports.open());
    traces.put("files", WatchTraces.files.undo());
    traces.put("properties", Mark.defaults.restore());
    WatchTraces.sshProviders.undo();
    traces.put("settings", Defaults.lasting());
    traces.put("patchedClasses", WatchTraces.statics.patchedClasses());
    traces.put("scripts", WatchTraces.scripts.traces());
    traces.put("request", WatchTraces.requests.change);
    traces.put("seesRequests", WatchTraces.requests.hasSeenKeeper);
    traces.put("loadedClasses", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
    WatchTraces.statics.resetNextInt();
    Drivers.deregister();
    for (String path : arguments) for (Object map : Walk.from(Nifi.controller(), path)) ((Map<?, ?>) map).clear();
    return traces;
  }
}
