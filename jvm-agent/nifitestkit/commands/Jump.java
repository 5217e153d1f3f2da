package nifitestkit.commands;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Timer;
import nifitestkit.flow.Stateless;

/** Takes the moment to jump to, and then pairs of a component and the moment of its next run. */
public final class Jump implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Map<String, Long> postponed = new HashMap<>();
    for (int at = 1; at < arguments.size(); at += 2) {
      Object runner = Stateless.runnerOf(Nifi.component(arguments.get(at)));
      postponed.put(Reflect.call(runner, "getIdentifier"), Long.valueOf(arguments.get(at + 1)));
    }

    synchronized (Jump.class) {
      // A task that ran between the jump and the moving of its timer would have its next run moved instead.
      Map<Timer, Long> held = new HashMap<>();
      long byMs = 0;
      try {
        List<Object> scheduled = Nifi.components();
        scheduled.addAll(Stateless.nodesIn(Nifi.rootGroup()));
        for (Object component : scheduled) {
          Long nextRun = postponed.get(Reflect.<String>call(component, "getIdentifier"));
          for (Timer timer : Timer.of(Nifi.lifecycle(component))) if (timer.hold()) held.put(timer, nextRun);
        }
        byMs = Math.max(0, Long.parseLong(arguments.get(0)) - TestkitClock.currentTimeMillis());
        // A stateless group with no period starts each run as the last ends, so its timer can never be held.
        for (Object node : byMs == 0 ? Stateless.nodesIn(Nifi.rootGroup()) : List.of()) {
          Long nextRun = postponed.get(Reflect.<String>call(node, "getIdentifier"));
          if (nextRun != null) Reflect.call(node, "yield", nextRun - TestkitClock.currentTimeMillis(), MILLISECONDS);
        }
        TestkitClock.wallOffsetMs += byMs;
        TestkitClock.elapsedOffsetMs += byMs;
        // NiFi does this every 30 s.
        ((Runnable) Nifi.task("ExpireFlowFiles")).run();
      } finally {
        for (Map.Entry<Timer, Long> entry : held.entrySet()) release(entry.getKey(), entry.getValue(), byMs);
      }
    }
    return true;
  }

  private static void release(Timer timer, Long nextRun, long byMs) throws ReflectiveOperationException {
    if (nextRun == null) timer.release(MILLISECONDS.toNanos(byMs));
    else timer.release(timer.future().getDelay(NANOSECONDS) - MILLISECONDS.toNanos(nextRun - TestkitClock.currentTimeMillis()));
  }
}
