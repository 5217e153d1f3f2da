package nifitestkit;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The next run of one of a component's tasks. Executors stay on real time, so that a jump disturbs neither NiFi's
 * housekeeping nor a library's. A jump moves these timers instead.
 */
public record Timer(RunnableScheduledFuture<?> future) {
  public static List<Timer> of(Object lifecycle) throws ReflectiveOperationException {
    List<Timer> timers = new ArrayList<>();
    if (lifecycle == null) return timers;
    synchronized (lifecycle) {
      for (Object future : Reflect.list(lifecycle, "getFutures")) timers.add(new Timer((RunnableScheduledFuture<?>) future));
    }
    return timers;
  }

  /** Keeps the task from starting until `release`. False if it is running. */
  public boolean hold() throws ReflectiveOperationException {
    return !future.isDone() && queue().remove(future);
  }

  public void release(long earlierByNanos) throws ReflectiveOperationException {
    Field time = Reflect.field(future.getClass(), "time");
    time.setLong(future, time.getLong(future) - earlierByNanos);
    queue().add(future);
  }

  /** Starts the task now, unless it is running. */
  public void ring() throws ReflectiveOperationException {
    if (hold()) release(Math.max(0, future.getDelay(TimeUnit.NANOSECONDS)));
  }

  private BlockingQueue<Runnable> queue() throws ReflectiveOperationException {
    return Reflect.<ThreadPoolExecutor>get(future, "this$0").getQueue();
  }
}
