package nifitestkit.traces;

import static nifitestkit.Reflect.call;
import static nifitestkit.Reflect.field;
import static nifitestkit.Reflect.get;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/** The JVM's threads, virtual ones included. */
public final class Threads {
  /** NiFi's own threads, and its pools, which grow as they like. */
  private final Set<Object> before = new HashSet<>();

  public Threads() throws ReflectiveOperationException {
    for (Thread thread : all()) {
      ThreadPoolExecutor pool = poolOf(thread);
      // Any code can give work to the common pool, so its threads are always judged.
      if (!(thread instanceof ForkJoinWorkerThread)) before.add(pool == null ? thread : pool);
    }
  }

  /** The names of the threads that have started since this object was made, and have work now or planned. */
  public List<String> newlyBusy() throws ReflectiveOperationException {
    List<String> names = new ArrayList<>();
    for (Thread thread : all()) {
      if (!before.contains(thread) && !before.contains(poolOf(thread)) && !isIdle(thread)) names.add(thread.getName());
    }
    return names;
  }

  public static List<Thread> all() throws ReflectiveOperationException {
    List<Thread> threads = new ArrayList<>();
    List<Object> containers = new ArrayList<>(List.of(Class.forName("jdk.internal.vm.ThreadContainers").getMethod("root").invoke(null)));
    for (int at = 0; at < containers.size(); at++) {
      Stream<Thread> own = call(containers.get(at), "threads");
      Stream<?> children = call(containers.get(at), "children");
      own.forEach(threads::add);
      children.forEach(containers::add);
    }
    return threads;
  }

  private static ThreadPoolExecutor poolOf(Thread thread) throws ReflectiveOperationException {
    Object task = thread.isVirtual() ? null : get(field(Thread.class, "holder").get(thread), "task");
    return task != null && task.getClass().getName().equals("java.util.concurrent.ThreadPoolExecutor$Worker") ? get(task, "this$0") : null;
  }

  private static boolean isIdle(Thread thread) throws ReflectiveOperationException {
    if (thread.isVirtual()) return false;
    String kind = thread.getClass().getSimpleName();
    // A carrier runs virtual threads, which are judged by themselves.
    if (thread instanceof ForkJoinWorkerThread worker) return kind.equals("CarrierThread") || worker.getPool().isQuiescent();
    if (thread.getClass().getName().equals("java.util.TimerThread")) {
      return thread.getState() == Thread.State.WAITING && (int) get(get(thread, "queue"), "size") == 0;
    }
    ThreadPoolExecutor pool = poolOf(thread);
    if (pool == null) return false;
    // NiFi stops the tasks of its own pools with the components.
    return pool.getClass().getSimpleName().equals("FlowEngine") || (pool.getActiveCount() == 0 && pool.getQueue().stream().allMatch(Threads::isCancelled));
  }

  /** A pool keeps a cancelled task until its time has come. */
  private static boolean isCancelled(Runnable task) {
    return task instanceof Future<?> future && future.isCancelled();
  }
}
