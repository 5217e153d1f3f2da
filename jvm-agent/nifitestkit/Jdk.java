package nifitestkit;

import java.io.FileDescriptor;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import nifitestkit.watch.HookWeaver;

/** What the agent changes in the JDK's own modules. */
public final class Jdk {
  /** Lets the agent reflect on packages of the module that has `member`. */
  public static void open(Class<?> member, String... packages) {
    Map<String, Set<Module>> opens = new HashMap<>();
    for (String name : packages) opens.put(name, Set.of(Jdk.class.getModule()));
    Agent.instrumentation.redefineModule(member.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
  }

  /** Puts a class in the package of `neighbour`. Appending to the boot class path instead would switch off the archive of parsed classes. */
  static void define(Class<?> neighbour, String resource) throws Exception {
    open(neighbour, neighbour.getPackageName());
    try (InputStream bytes = Jdk.class.getResourceAsStream(resource)) {
      MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup());
      lookup.ensureInitialized(lookup.defineClass(bytes.readAllBytes()));
    }
  }

  /** From now on, a file that Java code writes gets the cluster's time. It must come before any such file is opened. */
  static void stampFiles() throws Exception {
    define(FileDescriptor.class, "/java/io/TestkitFiles.class");
    Agent.instrumentation.addTransformer(HookWeaver.ofJdk());
  }
}
