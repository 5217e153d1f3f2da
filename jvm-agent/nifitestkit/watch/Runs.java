package nifitestkit.watch;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The runs of components that are under way, so that an error can be tied to what its own run did. */
final class Runs {
  private static final Map<Thread, List<Object>> OPEN = new ConcurrentHashMap<>();
  /** The journal outlives a restart, so the numbers must not begin anew. */
  private static final AtomicLong NUMBERS = new AtomicLong(System.currentTimeMillis() * 1000);

  static void begin(Object componentId) {
    OPEN.put(Thread.currentThread(), List.of(componentId, NUMBERS.incrementAndGet()));
  }

  static void end() {
    OPEN.remove(Thread.currentThread());
  }

  /** Pairs of a component's id and a run's number. A thread that has no run, such as a client's, may be working for any. */
  static List<List<Object>> current() {
    List<Object> own = OPEN.get(Thread.currentThread());
    return own == null ? List.copyOf(OPEN.values()) : List.of(own);
  }
}
