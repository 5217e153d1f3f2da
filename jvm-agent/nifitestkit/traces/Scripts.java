package nifitestkit.traces;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import nifitestkit.ConstantPool;

/** Reads the static fields of each class of NiFi or its libraries that a script names, before the script runs and after its test. */
public final class Scripts implements ClassFileTransformer {
  private static final Pattern CLASS_NAME = Pattern.compile("[a-z]\\w*+(\\.[a-z]\\w*+){0,20}\\.[A-Z][\\w$]*+");
  private static final int PATIENCE_SECONDS = 20;

  private final Map<Class<?>, Long> before = new ConcurrentHashMap<>();
  /** What a script did that cannot be examined. */
  private volatile String doubt;

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    String kind = loader == null ? "" : loader.getClass().getName();
    if (kind.equals("clojure.lang.DynamicClassLoader")) doubt = "ran in Clojure, whose definitions are global";
    if (!kind.startsWith("groovy.lang.GroovyClassLoader")) return null;
    ConstantPool pool = new ConstantPool(bytes);
    List<String> names = pool.texts(ConstantPool.CLASS), literals = pool.texts(ConstantPool.STRING);
    // Reading a class's fields initializes it, which must not come before a property that it may read.
    if (names.contains("java/lang/System") && literals.contains("setProperty")) doubt = "may have set a system property that a library reads once";
    names.addAll(literals);
    // The JVM does not show the agent a class that loads on a thread which is inside a transformer.
    FutureTask<Void> reading = new FutureTask<>(() -> read(names, loader));
    try {
      if (doubt != null) return null;
      Thread.ofPlatform().daemon().name("nifi-testkit agent").start(reading);
      reading.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (Exception unread) {
      doubt = "uses classes that could not be examined (" + unread + ")";
    }
    return null;
  }

  /** What scripts did that a later test could see, each as the end of a sentence. */
  public List<String> traces() throws ReflectiveOperationException {
    List<String> traces = new ArrayList<>(doubt == null ? List.of() : List.of(doubt));
    for (Class<?> type : before.keySet()) {
      if (!Nars.isOpen(type.getClassLoader())) before.remove(type);
      else if (Fingerprint.of(type) != before.get(type)) traces.add("changed a static field of " + type.getName());
    }
    return traces;
  }

  private Void read(List<String> names, ClassLoader script) throws ReflectiveOperationException {
    ClassLoader lasting = script;
    while (!Nars.isOpen(lasting)) lasting = lasting.getParent();
    for (String each : names) {
      String name = each.replace('/', '.');
      if (!CLASS_NAME.matcher(name).matches() || !Fingerprint.isRead(name)) continue;
      try {
        Class<?> type = Class.forName(name, false, lasting);
        if (!before.containsKey(type)) before.put(type, Fingerprint.of(type));
      } catch (ClassNotFoundException goesWithTheFlow) {
        // The script itself defines it, or brings it in a module.
      }
    }
    return null;
  }
}
