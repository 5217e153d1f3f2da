package nifitestkit.traces;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BiPredicate;

/** Notes chosen classes as they load. Each NAR may have its own copy of a class. */
final class Copies implements ClassFileTransformer {
  private final Map<String, Map<ClassLoader, Boolean>> loaders = new HashMap<>();
  private final BiPredicate<String, byte[]> isChosen;

  /** `isChosen` gets a class's name and its file, or null for the file of one that has loaded already. */
  Copies(Instrumentation instrumentation, BiPredicate<String, byte[]> isChosen) {
    this.isChosen = isChosen;
    instrumentation.addTransformer(this);
    for (Class<?> type : instrumentation.getAllLoadedClasses()) transform(type.getClassLoader(), type.getName(), type, null, null);
  }

  @Override
  public byte[] transform(ClassLoader loader, String path, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || path == null) return null;
    String name = path.replace('/', '.');
    if (!isChosen.test(name, bytes)) return null;
    synchronized (loaders) {
      if (!loaders.containsKey(name)) loaders.put(name, new WeakHashMap<>());
      loaders.get(name).put(loader, true);
    }
    return null;
  }

  /** The chosen classes that outlive a flow. */
  List<Class<?>> all() throws ReflectiveOperationException {
    List<Map.Entry<String, ClassLoader>> noted = new ArrayList<>();
    synchronized (loaders) {
      loaders.values().removeIf(Map::isEmpty);
      loaders.forEach((name, each) -> each.keySet().forEach(loader -> noted.add(Map.entry(name, loader))));
    }
    List<Class<?>> copies = new ArrayList<>();
    for (Map.Entry<String, ClassLoader> each : noted) {
      if (Nars.isOpen(each.getValue())) copies.add(Class.forName(each.getKey(), false, each.getValue()));
    }
    return copies;
  }

  List<Class<?>> of(String name) throws ReflectiveOperationException {
    return all().stream().filter(type -> type.getName().equals(name)).toList();
  }
}
