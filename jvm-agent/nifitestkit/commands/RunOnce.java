package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;
import nifitestkit.Walk;

/**
 * Runs a processor on this thread, and leaves its schedule as it was. Takes the processor, and the paths of any times
 * to set to zero first. NiFi's own "Run Once" is for a stopped processor, and stopping one resets it.
 */
public final class RunOnce implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Object processor = Nifi.component(arguments.get(0));
    Object lifecycle = Nifi.lifecycle(processor);
    Object strategy = call(processor, "getSchedulingStrategy");
    Object scheduler = call(call(Nifi.controller(), "getProcessScheduler"), "getSchedulingAgent", strategy);
    AtomicLong yieldEnd = Reflect.get(processor, "yieldExpiration");
    Set<Timer> held = new HashSet<>();
    synchronized (Jump.class) {
      try {
        while (!holdAll(Timer.of(lifecycle), held)) {
          if (!Reflect.<Boolean>call(lifecycle, "isScheduled")) return false;
          Thread.sleep(0, 100_000);
        }
        for (String path : arguments.subList(1, arguments.size())) {
          for (Object time : Walk.from(processor, path)) ((AtomicLong) time).set(0);
        }
        long earlierYieldEnd = yieldEnd.getAndSet(0);
        Thread.currentThread().setContextClassLoader(lifecycle.getClass().getClassLoader());
        call(Nifi.task("ConnectableTask", scheduler, processor, lifecycle), "invoke");
        yieldEnd.set(earlierYieldEnd);
      } finally {
        Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
        for (Timer timer : held) timer.release(0);
      }
    }
    return true;
  }

  private static boolean holdAll(List<Timer> timers, Set<Timer> held) throws ReflectiveOperationException {
    for (Timer timer : timers) if (timer.hold()) held.add(timer);
    return held.containsAll(timers);
  }
}
