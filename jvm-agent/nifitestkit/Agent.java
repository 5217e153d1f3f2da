package nifitestkit;

import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import nifitestkit.boot.QuickBoot;
import nifitestkit.watch.HookWeaver;

/** Loaded with -javaagent. Its argument is the path of its settings. */
public final class Agent {
  public static Instrumentation instrumentation;

  public static void premain(String settingsPath, Instrumentation given) {
    instrumentation = given;
    try (InputStream file = Files.newInputStream(Path.of(settingsPath))) {
      Properties settings = new Properties();
      settings.load(file);
      given.addTransformer(new HookWeaver());
      try {
        defineClock();
        new ClockRedirector(settings.getProperty("moved"), settings.getProperty("real")).install(given);
        QuickBoot.prepare(given);
      } finally {
        // No command may come before the clock is there. Where the clock fails, a flow is still watched in real time.
        Channel.open(Integer.parseInt(settings.getProperty("port")), settings.getProperty("token"));
      }
    } catch (Throwable error) {
      // NiFi boots all the same, and the keeper finds out what is missing.
      error.printStackTrace();
    }
  }

  /** Appending to the boot class path instead would switch off the archive of parsed classes. */
  private static void defineClock() throws Exception {
    Set<Module> us = Set.of(Agent.class.getModule());
    Map<String, Set<Module>> opens = Map.of("java.lang", us, "java.util.concurrent", us);
    instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
    try (InputStream bytes = Agent.class.getResourceAsStream("/java/lang/TestkitClock.class")) {
      MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup()).defineClass(bytes.readAllBytes());
    }
  }
}
