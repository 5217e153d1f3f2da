package nifitestkit;

/** Groovy finds methods by reflection, so no constant pool names them. This extension module replaces them instead. */
public final class GroovyClock {
  public static long currentTimeMillis(System type) {
    return TestkitClock.currentTimeMillis();
  }

  public static long nanoTime(System type) {
    return TestkitClock.nanoTime();
  }
}
