package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.util.List;

/** Puts each logged error among the moves, so that it comes with the next snapshot. The container's output may lag. */
public final class ErrorListener {
  private static boolean isListening;

  public static synchronized void listen() throws Exception {
    if (isListening) return;
    Logs.listen(Logs.logger("ROOT"), ErrorListener::hear);
    isListening = true;
  }

  private static void hear(Object event) {
    try {
      if (!call(event, "getLevel").toString().equals("ERROR")) return;
      Object cause = call(event, "getThrowableProxy");
      String why = cause == null ? "" : "\n" + call(cause, "getClassName") + ": " + call(cause, "getMessage");
      Journal.MOVES.append(List.of(List.of("error", call(event, "getFormattedMessage") + why, Runs.current())));
    } catch (Exception error) {
      Hooks.fault = error;
    }
  }
}
