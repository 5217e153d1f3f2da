package nifitestkit.commands;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Walk;

/**
 * Takes pairs of a component or connection and a path from it. Gives the distinct values at each, or null where there is
 * no such path, and what to add to a nanoTime, in milliseconds, to get a moment.
 */
public final class Read implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    List<Object> values = new ArrayList<>();
    for (int at = 0; at < arguments.size(); at += 2) {
      try {
        values.add(new HashSet<>(Walk.from(find(arguments.get(at)), arguments.get(at + 1))));
      } catch (NoSuchFieldException | NoSuchMethodException absent) {
        values.add(null);
      }
    }
    return Map.of("values", values, "nanoOriginMs", TestkitClock.currentTimeMillis() - TestkitClock.nanoTime() / 1_000_000);
  }

  private static Object find(String id) throws ReflectiveOperationException {
    Object component = Nifi.component(id);
    return component != null ? component : Reflect.call(Nifi.rootGroup(), "findConnection", id);
  }
}
