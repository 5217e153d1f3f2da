package nifitestkit;

import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.util.Properties;
import nifitestkit.boot.QuickBoot;
import nifitestkit.flow.QuietPeriods;
import nifitestkit.watch.HookWeaver;

/** Loaded with -javaagent. Its argument is the path of its settings. */
public final class Agent {
  public static Instrumentation instrumentation;
  /** Why the clock could not be attached. */
  public static volatile Throwable clockFault;

  public static void premain(String settingsPath, Instrumentation given) {
    instrumentation = given;
    try (InputStream file = new FileInputStream(settingsPath)) {
      Properties settings = new Properties();
      settings.load(file);
      given.addTransformer(new HookWeaver());
      given.addTransformer(new QuietPeriods());
      given.addTransformer(new FileStores());
      given.addTransformer(HookWeaver.ofNetty());
      try {
        Jdk.open(Object.class, "java.util.concurrent");
        Jdk.define(Object.class, "/java/lang/TestkitClock.class");
        Jdk.stampFiles();
        new ClockRedirector(settings.getProperty("moved"), settings.getProperty("real")).install(given);
        QuickBoot.prepare(given);
        StubTrust.install();
      } catch (Throwable error) {
        clockFault = error;
      } finally {
        // No command may come before the clock is there. Where the clock fails, a flow is still watched in real time.
        Channel.open(Integer.parseInt(settings.getProperty("port")), settings.getProperty("token"));
      }
    } catch (Throwable error) {
      // NiFi boots all the same, and the keeper finds out what is missing.
      error.printStackTrace();
    }
  }
}
