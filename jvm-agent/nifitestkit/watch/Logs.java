package nifitestkit.watch;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Consumer;
import nifitestkit.Reflect;

/** The way to logback, which the agent is not compiled against. */
public final class Logs {
  public static Object logger(String name) throws ReflectiveOperationException {
    return Class.forName("org.slf4j.LoggerFactory").getMethod("getLogger", String.class).invoke(null, name);
  }

  /** Logback keeps each logger for ever, and searches a logger's children one by one whenever it adds another. */
  public static void forgetBelow(String name) throws ReflectiveOperationException {
    Object logger = logger(name);
    synchronized (logger) {
      Reflect.field(logger.getClass(), "childrenList").set(logger, null);
      Reflect.<Map<String, ?>>get(Reflect.call(logger, "getLoggerContext"), "loggerCache").keySet().removeIf(each -> each.startsWith(name + "."));
    }
  }

  public static void listen(Object logger, Consumer<Object> hear) throws ReflectiveOperationException {
    Class<?> appender = Class.forName("ch.qos.logback.core.Appender");
    Object listener = Proxy.newProxyInstance(appender.getClassLoader(), new Class<?>[] {appender}, (self, method, arguments) -> {
      if (method.getName().equals("doAppend")) hear.accept(arguments[0]);
      return switch (method.getName()) {
        case "equals" -> self == arguments[0];
        case "hashCode" -> System.identityHashCode(self);
        case "isStarted" -> true;
        case "getName", "toString" -> "nifi-testkit";
        default -> null;
      };
    });
    Reflect.call(logger, "addAppender", listener);
  }
}
