package nifitestkit.boot;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPInputStream;

/**
 * NiFi boots on one thread, which spends half of its time on loading and verifying classes. This does that work ahead of
 * it, on another processor. It runs none of their code, so the list of one release can do no harm to another.
 */
final class Preloader implements ClassFileTransformer, Runnable {
  /** The end of a name in the list, if NiFi goes on to run the class and so needs it verified. */
  private static final String USED = "!";

  private final CompletableFuture<ClassLoader> framework = new CompletableFuture<>();
  private final Instrumentation instrumentation;

  private Preloader(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  static void start(Instrumentation instrumentation) {
    if (Runtime.getRuntime().availableProcessors() < 2 || "false".equals(System.getProperty("nifitestkit.preload"))) return;
    try {
      // Without this, a NAR's loader takes one lock for all its classes, and the two threads would take turns.
      Method register = Class.forName("java.lang.ClassLoader$ParallelLoaders").getDeclaredMethod("register", Class.class);
      register.setAccessible(true);
      Class<?> loader = Class.forName("org.apache.nifi.nar.NarClassLoader");
      for (Class<?> each : List.of(loader.getSuperclass(), loader)) register.invoke(null, each);
    } catch (ReflectiveOperationException otherRelease) {
      return;
    }
    Preloader preloader = new Preloader(instrumentation);
    instrumentation.addTransformer(preloader);
    Thread.ofPlatform().daemon().name("nifi-testkit-preload").start(preloader);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (loader != null && loader.toString().contains("nifi-framework-nar")) framework.complete(loader);
    return null;
  }

  @Override
  public void run() {
    try (InputStream list = new GZIPInputStream(Preloader.class.getResourceAsStream("classes.gz"))) {
      String[] lines = new String(list.readAllBytes()).split("\n");
      for (String line : lines) {
        boolean isJdks = line.startsWith("java.") || line.startsWith("jdk.") || line.startsWith("sun.");
        if (isJdks && !framework.isDone()) load(line, ClassLoader.getPlatformClassLoader());
      }
      ClassLoader loader = framework.join();
      instrumentation.removeTransformer(this);
      for (String line : lines) load(line, loader);
    } catch (IOException unread) {
      unread.printStackTrace();
    }
  }

  private static void load(String line, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(line.replace(USED, ""), false, loader);
      // The JVM verifies a class when it is first asked for its members.
      if (line.endsWith(USED)) type.getFields();
    } catch (ClassNotFoundException | LinkageError otherRelease) {
      // NiFi will not need it either, or will meet the same error.
    }
  }
}
