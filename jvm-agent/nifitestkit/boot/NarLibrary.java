package nifitestkit.boot;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Shows NiFi only some of the image's NARs, as links in a library of its own. The links last, so a NiFi that is
 * restarted boots with all that its flow has needed.
 */
public final class NarLibrary {
  static final Path ALL = Path.of("lib").toAbsolutePath();
  /** Where NiFi unpacks by default, and so where a primed image has every NAR unpacked. */
  private static final Path UNPACKED = Path.of("work/nar").toAbsolutePath();
  private static final String FRAMEWORK = "nifi-framework-nar", SERVER = "nifi-server-nar";

  private record Nar(Path file, String id, String parent) {}

  private static final List<Nar> NARS = new ArrayList<>();
  private static Path folder;

  /** Points NiFi's properties at a library in `own` that has the `first` NARs, and unpacks the `likely` ones meanwhile. */
  public static void open(Path own, List<String> first, List<String> likely) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(ALL, "*.nar")) {
      for (Path file : files) {
        try (JarFile jar = new JarFile(file.toFile(), false)) {
          Attributes manifest = jar.getManifest().getMainAttributes();
          NARS.add(new Nar(file, manifest.getValue("Nar-Id"), manifest.getValue("Nar-Dependency-Id")));
        }
      }
    }
    folder = own.toAbsolutePath();
    for (String each : List.of("lib", "framework", "extensions")) Files.createDirectories(folder.resolve(each));
    add(first);
    for (Nar nar : NARS) if (SERVER.equals(nar.id)) emptyCanvas(unpack(nar));
    Path file = Path.of(System.getProperty("nifi.properties.file.path"));
    String others = Files.readString(file).replaceAll("(?m)^nifi\\.nar\\.library\\.directory=.*\n", "");
    Files.writeString(file, others + "nifi.nar.library.directory=" + own.resolve("lib") + "\nnifi.nar.working.directory=" + own + "\n");
    Thread.ofPlatform().daemon().name("nifi-testkit-unpack").start(() -> withParents(likely).forEach(NarLibrary::unpack));
  }

  /** Adds NARs by id, with their parents; all of them if `ids` is null. Gives the files that are new to the library. */
  public static synchronized List<File> add(Collection<String> ids) throws IOException {
    if (folder == null) return List.of();
    List<Nar> added = new ArrayList<>(ids == null ? NARS : withParents(ids));
    added.removeIf(nar -> Files.exists(linkOf(nar)));
    List<Path> unpacked = added.parallelStream().map(NarLibrary::unpack).toList();
    for (Path each : unpacked) {
      Path link = folder.resolve(UNPACKED.relativize(each));
      if (!Files.exists(link, NOFOLLOW_LINKS)) Files.createSymbolicLink(link, each);
    }
    for (Nar nar : added) Files.createSymbolicLink(linkOf(nar), nar.file);
    return added.stream().map(nar -> linkOf(nar).toFile()).toList();
  }

  private static Set<Nar> withParents(Collection<String> ids) {
    Set<Nar> found = new LinkedHashSet<>();
    List<String> wanted = new ArrayList<>(ids);
    for (int index = 0; index < wanted.size(); index++) {
      for (Nar nar : NARS) if (wanted.get(index).equals(nar.id) && found.add(nar) && nar.parent != null) wanted.add(nar.parent);
    }
    return found;
  }

  private static Path linkOf(Nar nar) {
    return folder.resolve("lib").resolve(nar.file.getFileName());
  }

  /** NiFi's own unpacker does it, and skips a NAR that is unpacked already. */
  private static Path unpack(Nar nar) {
    synchronized (nar) {
      try {
        Class<?> mode = Class.forName("org.apache.nifi.nar.NarUnpackMode");
        Path base = Files.createDirectories(UNPACKED.resolve(FRAMEWORK.equals(nar.id) ? "framework" : "extensions"));
        Object result = Class.forName("org.apache.nifi.nar.NarUnpacker")
            .getMethod("unpackNar", File.class, File.class, boolean.class, mode)
            .invoke(null, nar.file.toFile(), base.toFile(), true, mode.getField("UNPACK_INDIVIDUAL_JARS").get(null));
        return ((File) result).toPath();
      } catch (IOException | ReflectiveOperationException error) {
        throw new IllegalStateException("Could not unpack " + nar.file, error);
      }
    }
  }

  /** NiFi does not boot without the canvas's web application, but takes an empty one. */
  private static void emptyCanvas(Path server) throws IOException {
    try (DirectoryStream<Path> wars = Files.newDirectoryStream(server.resolve("NAR-INF/bundled-dependencies"), "nifi-ui*.war")) {
      for (Path war : wars) {
        try (ZipOutputStream empty = new ZipOutputStream(Files.newOutputStream(war))) {
          empty.putNextEntry(new ZipEntry("WEB-INF/"));
        }
      }
    }
  }
}
