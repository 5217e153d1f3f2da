package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import nifitestkit.Reflect;
import nifitestkit.Turns;

/** What HookWeaver has NiFi call. Each hook does what NiFi meant to do, and takes note of it. */
public final class Hooks {
  /** Finished runs, by component id. */
  public static final Map<Object, Long> RUNS = new ConcurrentHashMap<>();
  /** FlowFiles that have left or been removed, by component id. */
  public static final Map<Object, Long> MOVED = new ConcurrentHashMap<>();
  /** Sessions that have made a FlowFile, and whether each has begun to commit since. */
  public static final Map<Object, Boolean> CREATORS = Collections.synchronizedMap(new WeakHashMap<>());
  /** What kept a hook from taking note. The evidence is incomplete from then on. */
  public static volatile Throwable fault;

  private static final ThreadLocal<Object> UPDATER = new ThreadLocal<>();

  interface Note {
    void take() throws Exception;
  }

  // After a restart, the flow runs before any command comes.
  static {
    attempt(ErrorListener::listen);
  }

  public static Object getFlowFileRepository(Object session) throws ReflectiveOperationException {
    Object context = Reflect.get(session, "context");
    UPDATER.set(context);
    CREATORS.replace(session, true);
    return context;
  }

  public static Object getNextFlowFileSequence(Object session) throws ReflectiveOperationException {
    CREATORS.put(session, false);
    return Reflect.get(session, "context");
  }

  public static void updateRepository(Object repository, Object records) throws Throwable {
    Object context = UPDATER.get();
    UPDATER.remove();
    Commit commit = new Commit(context);
    // The update may free the content of a FlowFile that ends here.
    attempt(() -> commit.read((Collection<?>) records));
    pass(repository, "updateRepository", records);
    attempt(() -> {
      if (Transactions.over(call(context, "getProvenanceRepository")) instanceof Transaction open) open.add(commit, call(context, "getConnectable"));
      else commit.write();
    });
  }

  public static void registerEvents(Object repository, Object iterable) throws Throwable {
    // NiFi's iterable can be read only once.
    List<Object> events = new ArrayList<>();
    ((Iterable<?>) iterable).forEach(events::add);
    pass(repository, "registerEvents", events);
    if (!events.isEmpty()) attempt(() -> note(repository, events));
  }

  public static void registerEvent(Object repository, Object event) throws Throwable {
    pass(repository, "registerEvent", event);
    attempt(() -> note(repository, List.of(event)));
  }

  public static void putAll(Object queue, Object flowFiles) throws Throwable {
    pass(queue, "putAll", flowFiles);
    try {
      Turns.wake(queue);
    } catch (ReflectiveOperationException | LinkageError unknown) {
      // The destination finds the FlowFiles at its next look.
    }
  }

  public static int incrementActiveThreadCount(Object lifecycle, Object sessions) throws ReflectiveOperationException {
    attempt(() -> Runs.begin(Reflect.get(lifecycle, "componentId")));
    return call(lifecycle, "incrementActiveThreadCount", sessions);
  }

  public static int decrementActiveThreadCount(Object lifecycle) throws ReflectiveOperationException {
    Runs.end();
    attempt(() -> RUNS.merge(Reflect.get(lifecycle, "componentId"), 1L, Long::sum));
    return call(lifecycle, "decrementActiveThreadCount");
  }

  private static void note(Object repository, List<Object> events) throws Exception {
    if (Transactions.over(repository) instanceof Transaction open) open.add(events);
    else Events.write(events);
  }

  static Object pass(Object target, String method, Object... arguments) throws Throwable {
    try {
      return call(target, method, arguments);
    } catch (InvocationTargetException error) {
      throw error.getCause();
    }
  }

  /** A fault of ours must not change what the flow does. */
  static void attempt(Note note) {
    try {
      note.take();
    } catch (Throwable error) {
      fault = error;
    }
  }
}
