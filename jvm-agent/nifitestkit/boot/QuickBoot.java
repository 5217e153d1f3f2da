package nifitestkit.boot;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Boots NiFi with few NARs and with shortcuts, where a system property names a folder for those NARs. */
public final class QuickBoot {
  public static void prepare(Instrumentation instrumentation) throws IOException {
    String folder = System.getProperty("nifitestkit.nars.folder");
    if (folder == null) return;
    instrumentation.addTransformer(new Shortcuts());
    Preloader.start(instrumentation);
    // NiFi loads such extensions by itself as it boots, and they may need any NAR.
    if (hasFiles("nar_extensions") || hasFiles("python_extensions")) return;
    NarLibrary.open(Path.of(folder), words("first"), words("likely"));
  }

  private static List<String> words(String name) {
    return List.of(System.getProperty("nifitestkit.nars." + name).split(","));
  }

  private static boolean hasFiles(String folder) throws IOException {
    if (!Files.isDirectory(Path.of(folder))) return false;
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      return files.findAny().isPresent();
    }
  }
}
