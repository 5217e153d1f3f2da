package nifitestkit.traces;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The ports on which this container takes connections or datagrams, by Linux's tables. */
public final class Ports {
  private static final int TCP_LINE_BYTES = 150;
  private static final String LISTENING = "0A", BOUND = "07";

  public static List<Integer> open() throws IOException {
    List<Integer> ports = new ArrayList<>();
    // Listeners come first. The kernel is slow to list the rest, and lists only as much as is read.
    try (FileInputStream table = new FileInputStream("/proc/net/tcp")) {
      table.readNBytes(TCP_LINE_BYTES);
      while (add(ports, new String(table.readNBytes(TCP_LINE_BYTES)), LISTENING));
    }
    for (String line : Files.readAllLines(Path.of("/proc/net/udp"))) add(ports, line, BOUND);
    return ports;
  }

  private static boolean add(List<Integer> ports, String line, String state) {
    String[] fields = line.trim().split("[ :]+");
    return fields.length > 5 && fields[5].equals(state) && ports.add(Integer.parseInt(fields[2], 16));
  }
}
