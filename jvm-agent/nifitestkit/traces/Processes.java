package nifitestkit.traces;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** The processes of this container. A cluster's containers see each other's, and an orphan has no parent to tell by. */
public final class Processes {
  private final Set<Long> before = running();

  /** Kills those that have started since this object was made. True if there was any. */
  public boolean killNew() {
    Set<Long> started = running();
    started.removeAll(before);
    for (long pid : started) ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
    return !started.isEmpty();
  }

  private static Set<Long> running() {
    Set<Long> pids = new HashSet<>();
    String own = mountsOf("self");
    for (String name : new File("/proc").list()) {
      if (Character.isDigit(name.charAt(0)) && own.equals(mountsOf(name))) pids.add(Long.valueOf(name));
    }
    return pids;
  }

  /** Null for a process that has ended, or is another user's. */
  private static String mountsOf(String process) {
    try {
      return Files.readSymbolicLink(Path.of("/proc", process, "ns/mnt")).toString();
    } catch (IOException notOurs) {
      return null;
    }
  }
}
