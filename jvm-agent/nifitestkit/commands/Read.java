package nifitestkit.commands;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Walk;
import nifitestkit.flow.Stateless;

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
        values.add(new HashSet<>(walk(arguments.get(at), arguments.get(at + 1))));
      } catch (NoSuchFieldException | NoSuchMethodException absent) {
        values.add(null);
      }
    }
    return Map.of("values", values, "nanoOriginMs", TestkitClock.currentTimeMillis() - TestkitClock.nanoTime() / 1_000_000);
  }

  private static List<Object> walk(String id, String path) throws ReflectiveOperationException {
    Object component = Nifi.component(id);
    return component != null ? Stateless.walk(component, path) : Walk.from(Reflect.call(Nifi.rootGroup(), "findConnection", id), path);
  }
}
