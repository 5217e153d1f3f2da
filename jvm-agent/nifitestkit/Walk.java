package nifitestkit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Follows a path such as `getProcessor()/bins/*` from an object: a getter, a field or a map's key, and every item. */
public final class Walk {
  public static List<Object> from(Object start, String path) throws ReflectiveOperationException {
    List<Object> found = List.of(start);
    for (String step : path.split("/")) {
      List<Object> next = new ArrayList<>();
      for (Object each : found) {
        for (Object value : step(each, step)) {
          if (value instanceof AtomicReference<?> reference) value = reference.get();
          if (value != null) next.add(value);
        }
      }
      found = next;
    }
    return found;
  }

  private static List<?> step(Object from, String step) throws ReflectiveOperationException {
    if (step.equals("*")) return from instanceof Object[] array ? Arrays.asList(array) : copy(from instanceof Map<?, ?> map ? map.values() : from);
    if (step.equals("*keys")) return copy(((Map<?, ?>) from).keySet());
    Object value;
    if (from instanceof Map<?, ?> map) value = map.get(step);
    else value = step.endsWith("()") ? Reflect.call(from, step.replace("()", "")) : Reflect.get(from, step);
    return value == null ? List.of() : List.of(value);
  }

  /** NiFi's threads may change the collection meanwhile. */
  private static List<?> copy(Object collection) {
    while (true) {
      try {
        return new ArrayList<>((Collection<?>) collection);
      } catch (ConcurrentModificationException changed) {
        Thread.yield();
      }
    }
  }
}
