package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.lang.reflect.Proxy;
import java.util.List;

/** Puts each logged error among the moves, so that it comes with the next snapshot. The container's output may lag. */
public final class ErrorListener {
  private static boolean isListening;

  public static synchronized void listen() throws Exception {
    if (isListening) return;
    Object root = Class.forName("org.slf4j.LoggerFactory").getMethod("getLogger", String.class).invoke(null, "ROOT");
    Class<?> appender = Class.forName("ch.qos.logback.core.Appender");
    Object listener = Proxy.newProxyInstance(appender.getClassLoader(), new Class<?>[] {appender}, (self, method, arguments) ->
        switch (method.getName()) {
          case "doAppend" -> hear(arguments[0]);
          case "equals" -> self == arguments[0];
          case "hashCode" -> System.identityHashCode(self);
          case "isStarted" -> true;
          case "getName", "toString" -> "nifi-testkit";
          default -> null;
        });
    call(root, "addAppender", listener);
    isListening = true;
  }

  private static Object hear(Object event) {
    try {
      if (!call(event, "getLevel").toString().equals("ERROR")) return null;
      Object cause = call(event, "getThrowableProxy");
      String why = cause == null ? "" : "\n" + call(cause, "getClassName") + ": " + call(cause, "getMessage");
      Journal.MOVES.append(List.of(List.of("error", call(event, "getFormattedMessage") + why)));
    } catch (Exception error) {
      Hooks.fault = error;
    }
    return null;
  }
}
