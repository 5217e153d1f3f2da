package nifitestkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Serves commands to whoever sends the token first. A request is a line of URL-encoded words: an id, a command and its
 * arguments. An answer is a line of JSON with that id, and a result or an error.
 */
final class Channel {
  private static final int TOKEN_TIMEOUT_MS = 30_000;
  private static final ExecutorService THREADS = Executors.newCachedThreadPool(work -> {
    Thread thread = new Thread(work, "nifi-testkit agent");
    thread.setDaemon(true);
    return thread;
  });

  static void open(int port, String token) throws IOException {
    ServerSocket server = new ServerSocket(port);
    THREADS.submit(() -> {
      while (true) {
        Socket socket = server.accept();
        THREADS.submit(() -> serve(socket, token.getBytes(UTF_8)));
      }
    });
  }

  private static Void serve(Socket socket, byte[] token) throws IOException {
    try (socket) {
      socket.setSoTimeout(TOKEN_TIMEOUT_MS);
      if (!MessageDigest.isEqual(token, socket.getInputStream().readNBytes(token.length))) return null;
      socket.setSoTimeout(0);
      socket.setTcpNoDelay(true);
      BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      for (String line; (line = lines.readLine()) != null; ) {
        List<String> words = new ArrayList<>();
        for (String word : line.split(" ", -1)) words.add(URLDecoder.decode(word, UTF_8));
        THREADS.submit(() -> reply(socket, answer(words)));
      }
      return null;
    }
  }

  private static String answer(List<String> words) {
    try {
      Command command = (Command) Class.forName("nifitestkit.commands." + words.get(1)).getConstructor().newInstance();
      return Json.of(Map.of("id", words.get(0), "result", command.run(words.subList(2, words.size()))));
    } catch (Throwable error) {
      Throwable cause = error.getCause() == null ? error : error.getCause();
      return Json.of(Map.of("id", words.get(0), "error", cause.toString()));
    }
  }

  private static Void reply(Socket socket, String answer) throws IOException {
    synchronized (socket) {
      socket.getOutputStream().write((answer + "\n").getBytes(UTF_8));
    }
    return null;
  }
}
