package nifitestkit.commands;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.watch.ErrorListener;
import nifitestkit.watch.Frames;
import nifitestkit.watch.HookWeaver;
import nifitestkit.watch.Hooks;
import nifitestkit.watch.Journal;
import nifitestkit.watch.Transactions;

/** Forgets the last flow. Gives the journals' paths, and the hooks and the given `Class#member`s that this NiFi lacks. */
public final class Watch implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    ErrorListener.listen();
    Hooks.fault = null;
    Hooks.RUNS.clear();
    Hooks.MOVED.clear();
    Hooks.CREATORS.clear();
    Frames.UNFINISHED.clear();
    Transactions.clear();
    Journal.clear();
    ClassLoader framework = Nifi.controller().getClass().getClassLoader();
    List<String> missing = new ArrayList<>(HookWeaver.missing(framework));
    for (String member : arguments) {
      String[] names = member.split("#");
      if (!Reflect.has(framework.loadClass(names[0]), names[1])) missing.add(member);
    }
    return Map.of(
        "missing", missing,
        "moves", Journal.MOVES.path.toString(),
        "flowFiles", Journal.FLOW_FILES.path.toString(),
        "provenance", Journal.PROVENANCE.path.toString());
  }
}
