package nifitestkit.traces;

import static nifitestkit.Reflect.call;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.security.Security;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import nifitestkit.Reflect;
import nifitestkit.watch.Logs;

/** What any code can set for the whole JVM, as it was when this object was made. */
public final class Defaults {
  private final Properties properties = System.getProperties();
  private final Map<Object, Object> values = new HashMap<>(properties);
  private final Map<Field, Object> fields = new HashMap<>();
  private final PrintStream out = System.out, err = System.err;
  private final InputStream in = System.in;

  /** Takes static fields as `Class#field`. */
  public Defaults(List<String> staticFields) throws ReflectiveOperationException {
    for (String member : staticFields) {
      String[] names = member.split("#");
      Field field = Reflect.field(Class.forName(names[0]), names[1]);
      fields.put(field, field.get(null));
    }
  }

  /** Gives the names of the system properties that had changed. */
  public Set<Object> restore() throws ReflectiveOperationException {
    for (Map.Entry<Field, Object> entry : fields.entrySet()) entry.getKey().set(null, entry.getValue());
    System.setOut(out);
    System.setErr(err);
    System.setIn(in);
    Properties now = System.getProperties();
    Set<Object> changed = new HashSet<>(now.keySet());
    changed.addAll(values.keySet());
    changed.removeIf(name -> Objects.equals(now.get(name), values.get(name)));
    System.setProperties(properties);
    properties.keySet().retainAll(values.keySet());
    properties.putAll(values);
    return changed;
  }

  /** Settings that cannot be put back, as text to compare. */
  public static Map<String, String> lasting() throws ReflectiveOperationException {
    StringBuilder levels = new StringBuilder();
    for (Object logger : Reflect.list(call(Logs.logger("ROOT"), "getLoggerContext"), "getLoggerList")) {
      Object level = Reflect.get(logger, "level");
      if (level != null) levels.append(logger).append(level);
    }
    return Map.of(
        "security providers", List.of(Security.getProviders()).toString(),
        "security properties", Reflect.field(Security.class, "props").get(null).toString(),
        "log levels", levels.toString());
  }
}
