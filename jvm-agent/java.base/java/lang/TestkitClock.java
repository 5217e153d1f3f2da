package java.lang;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import jdk.internal.misc.VM;

/** The JVM's three clocks, each with an offset. It is in java.lang so that every class loader and the JDK can see it. */
public final class TestkitClock {
  public static volatile long wallOffsetMs;
  /** Only grows, since NiFi takes a negative nanoTime for a stopwatch that was never started. */
  public static volatile long elapsedOffsetMs;

  public static long currentTimeMillis() {
    return System.currentTimeMillis() + wallOffsetMs;
  }

  public static long nanoTime() {
    return System.nanoTime() + elapsedOffsetMs * 1_000_000;
  }

  public static long getNanoTimeAdjustment(long offsetSeconds) {
    long real = VM.getNanoTimeAdjustment(offsetSeconds);
    return real == -1 ? real : real + wallOffsetMs * 1_000_000;
  }

  /** This and the next two stand in for those of Clock and Instant, and give the real time. */
  public static Clock systemUTC() {
    return ((InstantSource) TestkitClock::now).withZone(ZoneOffset.UTC);
  }

  public static Instant now() {
    return Instant.ofEpochMilli(System.currentTimeMillis());
  }

  public static Instant now(Clock clock) {
    return clock.instant();
  }
}
