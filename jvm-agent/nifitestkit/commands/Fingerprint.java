package nifitestkit.commands;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import nifitestkit.Command;

/** Takes a folder. Gives a text that changes with the name, size or time of any file in it, Python's compiled code aside. */
public final class Fingerprint implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    long[] sum = {0};
    Files.walkFileTree(Path.of(arguments.get(0)), new SimpleFileVisitor<>() {
      @Override
      public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
        if (folder.endsWith("__pycache__")) return FileVisitResult.SKIP_SUBTREE;
        sum[0] += folder.hashCode();
        return FileVisitResult.CONTINUE;
      }

      @Override
      public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
        sum[0] += List.of(file, attributes.size(), attributes.lastModifiedTime()).hashCode();
        return FileVisitResult.CONTINUE;
      }

      @Override
      public FileVisitResult visitFileFailed(Path file, IOException error) {
        return FileVisitResult.CONTINUE;
      }
    });
    return Long.toString(sum[0]);
  }
}
