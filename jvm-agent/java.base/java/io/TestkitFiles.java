package java.io;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import jdk.internal.access.SharedSecrets;

/** Gives a file that Java code has written the time of TestkitClock, as it is closed. It is in java.io so that the JDK can see it. */
public final class TestkitFiles {
  /** NiFi's repositories and the JVM's temporary files are here, and stay on real time. */
  private static final Path WORK = Path.of("work").toAbsolutePath();

  public static void close(FileDescriptor descriptor) throws IOException {
    if (TestkitClock.wallOffsetMs != 0) stamp(SharedSecrets.getJavaIOFileDescriptorAccess().get(descriptor));
    descriptor.close();
  }

  /** For a channel, which closes its file through another object. */
  public static void close(Object access, FileDescriptor descriptor) throws IOException {
    close(descriptor);
  }

  private static void stamp(int number) {
    try {
      Path link = Path.of("/proc/self/fd", Integer.toString(number));
      // The link's own permissions tell how the file was opened.
      if (!Files.getPosixFilePermissions(link, LinkOption.NOFOLLOW_LINKS).contains(PosixFilePermission.OWNER_WRITE)) return;
      Path file = Files.readSymbolicLink(link);
      if (!file.isAbsolute() || file.startsWith(WORK)) return;
      Map<String, Object> facts = Files.readAttributes(link, "unix:isRegularFile,lastModifiedTime,ctime");
      // The two times differ if the code has set a time of its own since the last write.
      boolean isAsWritten = facts.get("lastModifiedTime").equals(facts.get("ctime"));
      if (isAsWritten && (Boolean) facts.get("isRegularFile")) Files.setLastModifiedTime(link, FileTime.fromMillis(TestkitClock.currentTimeMillis()));
    } catch (IOException | RuntimeException notOurs) {
      // The file keeps the real time, and must be closed all the same.
    }
  }
}
