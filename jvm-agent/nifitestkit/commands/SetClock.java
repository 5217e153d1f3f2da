package nifitestkit.commands;

import java.time.ZoneId;
import java.util.List;
import java.util.TimeZone;
import nifitestkit.Agent;
import nifitestkit.Command;

/** Takes a time and a zone. An empty one stands for the real time, or for the zone that the JVM started with. */
public final class SetClock implements Command {
  private static final TimeZone OWN_ZONE = TimeZone.getDefault();

  @Override
  public Object run(List<String> arguments) {
    if (Agent.clockFault != null) throw new IllegalStateException(Agent.clockFault);
    String now = arguments.get(0), zone = arguments.get(1);
    TimeZone.setDefault(zone.isEmpty() ? OWN_ZONE : TimeZone.getTimeZone(ZoneId.of(zone)));
    TestkitClock.wallOffsetMs = now.isEmpty() ? 0 : Long.parseLong(now) - System.currentTimeMillis();
    return true;
  }
}
