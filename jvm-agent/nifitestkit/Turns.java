package nifitestkit;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static nifitestkit.Reflect.call;

import java.util.Collection;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** Decides when an idle component takes its next turn, where NiFi leaves that to chance. */
public final class Turns {
  /**
   * This hook and the next hold back a component's first run until NiFi has noted its timer. A run that ends before that
   * cannot set its next one, so a processor that found no input would rest for a whole period.
   */
  public static ScheduledFuture<?> scheduleWithFixedDelay(Object executor, Runnable task, long none, long period, TimeUnit unit) {
    return ((ScheduledExecutorService) executor).scheduleWithFixedDelay(task, unit.convert(1, DAYS), period, unit);
  }

  public static void setFutures(Object lifecycle, Object futures) throws ReflectiveOperationException {
    call(lifecycle, "setFutures", futures);
    for (Object future : (Collection<?>) futures) new Timer((RunnableScheduledFuture<?>) future).ring();
  }

  /** Has a queue's destination look for input now, and not some milliseconds later. One with a schedule keeps to it. */
  public static void wake(Object queue) throws ReflectiveOperationException {
    if (!Nifi.isKnown()) return;
    Object connection = call(call(Nifi.controller(), "getFlowManager"), "getConnection", Reflect.<Object>call(queue, "getIdentifier"));
    if (connection == null) return;
    Object destination = call(connection, "getDestination");
    boolean isOnTimer = call(destination, "getSchedulingStrategy").toString().equals("TIMER_DRIVEN");
    if (!isOnTimer || Reflect.<Long>call(destination, "getSchedulingPeriod", MILLISECONDS) > 0) return;
    if (Reflect.<Long>call(destination, "getYieldExpiration") > TestkitClock.currentTimeMillis()) return;
    for (Timer timer : Timer.of(Nifi.lifecycle(destination))) timer.ring();
  }
}
