package nifitestkit.traces;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Has the kernel report each change to a file that this user may write, whichever process makes it. */
public final class FileChanges {
  private static final Path TEMPORARY = absolute(System.getProperty("java.io.tmpdir"));
  private static final Path BARRIER = TEMPORARY.resolve("nifi-testkit-barrier");

  private final WatchService watcher = FileSystems.getDefault().newWatchService();
  private final Set<Path> skipped = new HashSet<>();
  private final Set<Path> known = new HashSet<>();
  private final Path linkTargets;

  /** A link into `linkTargets` is the keeper's, and stays. */
  public FileChanges(String linkTargets, List<String> skippedFolders) throws IOException {
    this.linkTargets = Path.of(linkTargets);
    for (String folder : skippedFolders) skipped.add(absolute(folder));
    for (Path folder : List.of(Path.of("/"), Path.of("/dev/shm"), TEMPORARY)) watch(folder);
  }

  /** Takes the files as they are now for those that a test must leave. */
  public void accept() throws Exception {
    for (Path path : touched()) {
      if (!Files.exists(path, NOFOLLOW_LINKS)) known.remove(path);
      else if (known.add(path) && Files.isDirectory(path, NOFOLLOW_LINKS)) watch(path);
    }
  }

  /** Deletes what is new, and gives the older paths that were changed or deleted. */
  public List<String> undo() throws Exception {
    List<String> changed = new ArrayList<>();
    for (Path path : touched()) {
      if (known.contains(path) || (Files.exists(path, NOFOLLOW_LINKS) && !delete(path))) changed.add(path.toString());
    }
    return changed;
  }

  private boolean delete(Path path) {
    try (Stream<Path> walk = Files.walk(path)) {
      if (Files.isSymbolicLink(path) && Files.readSymbolicLink(path).startsWith(linkTargets)) known.add(path);
      else for (Path each : walk.toList().reversed()) Files.delete(each);
      return true;
    } catch (IOException | UncheckedIOException refused) {
      return false;
    }
  }

  private void watch(Path folder) throws IOException {
    if (!Files.isReadable(folder)) return;
    List<Path> entries = new ArrayList<>();
    boolean canChange = Files.isWritable(folder);
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
      for (Path entry : listing) if (!skipped.contains(entry)) entries.add(entry);
    }
    for (Path entry : entries) {
      if (Files.isDirectory(entry, NOFOLLOW_LINKS)) watch(entry);
      else canChange = canChange || Files.isWritable(entry);
    }
    if (!canChange) return;
    folder.register(watcher, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
    known.addAll(entries);
  }

  /** Events come in order, so once that of a file of our own is here, no earlier one is on its way. */
  private Collection<Path> touched() throws Exception {
    Files.delete(Files.createFile(BARRIER));
    Set<Path> paths = new TreeSet<>();
    boolean isComplete = false;
    for (WatchKey key; (key = watcher.poll(isComplete ? 0 : 10, TimeUnit.SECONDS)) != null; key.reset()) {
      for (WatchEvent<?> event : key.pollEvents()) {
        if (event.kind() == OVERFLOW) throw new IOException("too many files changed in " + key.watchable());
        Path path = ((Path) key.watchable()).resolve((Path) event.context());
        if (path.equals(BARRIER)) isComplete |= event.kind() == ENTRY_DELETE;
        else if (!skipped.contains(path)) paths.add(path);
      }
    }
    if (!isComplete) throw new IOException("the kernel reports no changes to files");
    return paths;
  }

  private static Path absolute(String path) {
    return Path.of(path).toAbsolutePath().normalize();
  }
}
