package nifitestkit.traces;

import static nifitestkit.Reflect.call;
import static nifitestkit.Reflect.field;
import static nifitestkit.Reflect.get;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/** The JVM's threads, virtual ones included. */
public final class Threads {
  /** Those that were at work already. An idle one may be given work by the next flow, so it is judged again. */
  private final Set<Thread> before = busy();

  public Threads() throws ReflectiveOperationException {}

  /** The names of the threads that have work, now or planned, and had none when this object was made. */
  public List<String> newlyBusy() throws ReflectiveOperationException {
    return busy().stream().filter(thread -> !before.contains(thread)).map(Thread::getName).toList();
  }

  private static Set<Thread> busy() throws ReflectiveOperationException {
    Set<Thread> threads = new HashSet<>();
    List<Object> containers = new ArrayList<>(List.of(Class.forName("jdk.internal.vm.ThreadContainers").getMethod("root").invoke(null)));
    for (int at = 0; at < containers.size(); at++) {
      Stream<Thread> own = call(containers.get(at), "threads");
      Stream<?> children = call(containers.get(at), "children");
      for (Thread thread : own.toList()) if (!isIdle(thread)) threads.add(thread);
      children.forEach(containers::add);
    }
    return threads;
  }

  private static boolean isIdle(Thread thread) throws ReflectiveOperationException {
    if (thread.isVirtual()) return false;
    String kind = thread.getClass().getSimpleName();
    // A carrier runs virtual threads, which are judged by themselves.
    if (thread instanceof ForkJoinWorkerThread worker) return kind.equals("CarrierThread") || worker.getPool().isQuiescent();
    if (thread.getClass().getName().equals("java.util.TimerThread")) {
      return thread.getState() == Thread.State.WAITING && (int) get(get(thread, "queue"), "size") == 0;
    }
    Object task = get(field(Thread.class, "holder").get(thread), "task");
    if (task == null || !task.getClass().getName().equals("java.util.concurrent.ThreadPoolExecutor$Worker")) return false;
    ThreadPoolExecutor pool = get(task, "this$0");
    // NiFi stops the tasks of its own pools with the components.
    return pool.getClass().getSimpleName().equals("FlowEngine") || (pool.getActiveCount() == 0 && pool.getQueue().isEmpty());
  }
}
