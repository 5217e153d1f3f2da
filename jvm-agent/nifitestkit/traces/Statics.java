package nifitestkit.traces;

import static nifitestkit.Reflect.call;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import nifitestkit.Reflect;

/** The static state that NiFi's own NARs offer to flows. Each NAR may have its own copy of these classes. */
public final class Statics implements ClassFileTransformer {
  private static final String NEXT_INT = "org/apache/nifi/attribute/expression/language/evaluation/functions/OneUpSequenceEvaluator";
  private static final String GROOVY = "groovy/lang/GroovySystem";
  private static final Map<String, Map<ClassLoader, Boolean>> LOADERS = Map.of(NEXT_INT, new WeakHashMap<>(), GROOVY, new WeakHashMap<>());

  public static void install(Instrumentation instrumentation) {
    Statics statics = new Statics();
    instrumentation.addTransformer(statics);
    for (Class<?> type : instrumentation.getAllLoadedClasses()) statics.transform(type.getClassLoader(), type.getName().replace('.', '/'), type, null, null);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (!NEXT_INT.equals(name) && !GROOVY.equals(name)) return null;
    synchronized (LOADERS) {
      LOADERS.get(name).put(loader, true);
    }
    return null;
  }

  public static void resetNextInt() throws ReflectiveOperationException {
    for (Class<?> type : copiesOf(NEXT_INT)) ((AtomicLong) Reflect.field(type, "value").get(null)).set(0);
  }

  /** The names of the classes whose methods a Groovy script has changed. */
  public static List<String> patchedClasses() throws ReflectiveOperationException {
    List<String> patched = new ArrayList<>();
    for (Class<?> type : copiesOf(GROOVY)) {
      for (Iterator<?> each = call(type.getMethod("getMetaClassRegistry").invoke(null), "iterator"); each.hasNext(); ) {
        Class<?> target = call(each.next(), "getTheClass");
        if (Nars.isOpen(target.getClassLoader())) patched.add(target.getName());
      }
    }
    return patched;
  }

  private static List<Class<?>> copiesOf(String name) throws ReflectiveOperationException {
    List<ClassLoader> loaders;
    synchronized (LOADERS) {
      loaders = new ArrayList<>(LOADERS.get(name).keySet());
    }
    List<Class<?>> copies = new ArrayList<>();
    for (ClassLoader loader : loaders) if (Nars.isOpen(loader)) copies.add(Class.forName(name.replace('/', '.'), true, loader));
    return copies;
  }
}
