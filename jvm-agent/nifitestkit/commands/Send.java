package nifitestkit.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static nifitestkit.Reflect.call;

import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import nifitestkit.Command;
import nifitestkit.Nifi;

/**
 * Makes FlowFiles leave a funnel or a port, in one session. The arguments are pairs of a step and its value, and a large
 * session takes several calls: `open` with the component's id, `create` with a query string of attributes, `write` with
 * content in base64url, and `commit`.
 */
public final class Send implements Command {
  private static Object session, flowFile;
  private static OutputStream content;

  @Override
  public Object run(List<String> arguments) throws Exception {
    synchronized (Send.class) {
      for (int at = 0; at < arguments.size(); at += 2) step(arguments.get(at), arguments.get(at + 1));
      return true;
    }
  }

  private static void step(String step, String value) throws Exception {
    switch (step) {
      case "open" -> {
        if (session != null) call(session, "rollback");
        flowFile = content = null;
        session = newSession(Nifi.component(value));
      }
      case "create" -> {
        transfer();
        flowFile = call(session, "putAllAttributes", call(session, "create"), attributes(value));
      }
      case "write" -> {
        if (content == null) content = call(session, "write", flowFile);
        content.write(Base64.getUrlDecoder().decode(value));
      }
      default -> {
        transfer();
        call(session, "commit");
        session = null;
      }
    }
  }

  private static void transfer() throws Exception {
    if (content != null) content.close();
    if (flowFile != null) call(session, "transfer", flowFile, type("processor.Relationship").getField("ANONYMOUS").get(null));
    flowFile = content = null;
  }

  private static Map<String, String> attributes(String query) {
    Map<String, String> attributes = new HashMap<>();
    for (String pair : query.split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) attributes.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
    }
    return attributes;
  }

  private static Object newSession(Object component) throws Exception {
    Object context = call(call(Nifi.controller(), "getRepositoryContextFactory"), "newProcessContext", component, new AtomicLong());
    Constructor<?> constructor = type("controller.repository.StandardProcessSession").getConstructors()[0];
    Class<?> termination = constructor.getParameterTypes()[1];
    Object never = Proxy.newProxyInstance(termination.getClassLoader(), new Class<?>[] {termination}, (self, method, none) -> false);
    return constructor.newInstance(context, never, type("controller.repository.metrics.NopPerformanceTracker").getConstructor().newInstance());
  }

  private static Class<?> type(String name) throws Exception {
    return Nifi.controller().getClass().getClassLoader().loadClass("org.apache.nifi." + name);
  }
}
