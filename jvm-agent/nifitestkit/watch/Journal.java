package nifitestkit.watch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import nifitestkit.Json;

/** A file with one JSON value on each line. Evidence is kept on disk, so it has no cap and outlives a restart. */
public final class Journal {
  private static final Path FOLDER = Path.of(System.getProperty("nifitestkit.journal"));
  private static final int CHUNK_BYTES = 1 << 20;
  private static final Map<Path, Path> LINKS = new ConcurrentHashMap<>();

  public static final Journal MOVES = new Journal("moves");
  public static final Journal FLOW_FILES = new Journal("flowfiles");
  public static final Journal PROVENANCE = new Journal("provenance");

  public final Path path;
  /** Unlike a channel, it is not closed when a thread that writes to it is interrupted. */
  private final RandomAccessFile file;
  private long length;

  private Journal(String name) {
    try {
      path = Files.createDirectories(FOLDER).resolve(name);
      file = new RandomAccessFile(path.toFile(), "rw");
      // A kill can cut the last line short.
      for (length = file.length(); length > 0; length--) {
        file.seek(length - 1);
        if (file.read() == '\n') break;
      }
      truncate(length);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Gives a file of the content repository a second name, by which it stays when NiFi deletes it. */
  static Path keep(Path content) {
    return LINKS.computeIfAbsent(content, file -> {
      // A hard link must be on the same volume. At boot, NiFi empties every other folder there of files that it does not know.
      Path link = file.getParent().resolveSibling("archive").resolve(file.getFileName());
      try {
        Files.createDirectories(link.getParent());
        return Files.createLink(link, file);
      } catch (FileAlreadyExistsException beforeRestart) {
        return link;
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    });
  }

  public static void clear() throws IOException {
    for (Journal journal : List.of(MOVES, FLOW_FILES, PROVENANCE)) journal.truncate(0);
    for (Path link : LINKS.values()) Files.deleteIfExists(link);
    LINKS.clear();
  }

  public static byte[] read(String path, long start, int length) throws IOException {
    try (RandomAccessFile source = new RandomAccessFile(path, "r")) {
      byte[] bytes = new byte[length];
      source.seek(start);
      source.readFully(bytes);
      return bytes;
    }
  }

  public synchronized long length() {
    return length;
  }

  /** Gives the offset of each value, and that of the end. */
  synchronized long[] append(List<?> values) throws IOException {
    long[] bounds = new long[values.size() + 1];
    StringBuilder lines = new StringBuilder();
    bounds[0] = length;
    for (int index = 0; index < values.size(); index++) {
      lines.append(Json.of(values.get(index))).append('\n');
      bounds[index + 1] = length + lines.length();
      if (lines.length() < CHUNK_BYTES && index < values.size() - 1) continue;
      file.write(lines.toString().getBytes(US_ASCII));
      length += lines.length();
      lines.setLength(0);
    }
    return bounds;
  }

  private synchronized void truncate(long newLength) throws IOException {
    file.setLength(length = newLength);
    file.seek(length);
  }
}
