package nifitestkit.traces;

import static nifitestkit.Reflect.call;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import nifitestkit.Nifi;
import nifitestkit.Reflect;

/** The NARs that NiFi has loaded. */
public final class Nars {
  /** Gives each NAR that is not of this group and version a new class loader, and so new static fields. */
  public static void renew(String keptGroup, String keptVersion) throws ReflectiveOperationException {
    Object extensions = Nifi.extensions();
    List<Object> coordinates = new ArrayList<>();
    List<File> folders = new ArrayList<>();
    for (Object bundle : Reflect.list(extensions, "getAllBundles")) {
      Object details = call(bundle, "getBundleDetails");
      Object coordinate = call(details, "getCoordinate");
      boolean isNar = call(bundle, "getClassLoader").getClass().getSimpleName().equals("NarClassLoader");
      if (!isNar || (call(coordinate, "getGroup").equals(keptGroup) && call(coordinate, "getVersion").equals(keptVersion))) continue;
      coordinates.add(coordinate);
      folders.add(call(details, "getWorkingDirectory"));
    }
    if (folders.isEmpty()) return;
    Object loaders = Class.forName("org.apache.nifi.nar.NarClassLoadersHolder").getMethod("getInstance").invoke(null);
    for (Object bundle : Reflect.<Collection<?>>call(extensions, "removeBundles", coordinates)) call(loaders, "removeBundle", bundle);
    Collection<?> loaded = call(call(loaders, "loadAdditionalNars", folders), "getLoadedBundles");
    if (loaded.size() != folders.size()) throw new IllegalStateException("NiFi did not load all of " + coordinates + " again");
    call(extensions, "discoverExtensions", loaded);
  }

  /** Whether a loader is that of a NAR that is still loaded, or the JVM's own. */
  static boolean isOpen(ClassLoader loader) throws ReflectiveOperationException {
    boolean isJvms = loader == null || loader == ClassLoader.getSystemClassLoader() || loader == ClassLoader.getPlatformClassLoader();
    return isJvms || call(Nifi.extensions(), "getBundle", loader) != null;
  }
}
