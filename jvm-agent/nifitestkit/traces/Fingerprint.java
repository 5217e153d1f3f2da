package nifitestkit.traces;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** A number that changes with a class's static fields, and with what they hold. */
final class Fingerprint {
  private static final int DEPTH = 4;
  /** The JDK, the log and Groovy's runtime fill caches as any flow runs. Defaults and Statics examine what a flow can set in them. */
  private static final Pattern UNREAD = Pattern.compile("(javax?|jdk|sun|com\\.sun|nifitestkit|org\\.slf4j|ch\\.qos|groovy\\.lang|org\\.codehaus\\.groovy)\\.");

  static boolean isRead(String className) {
    return !UNREAD.matcher(className).lookingAt();
  }

  static long of(Class<?> type) throws IllegalAccessException {
    return sum(fields(type, null), DEPTH);
  }

  private static long sum(Collection<?> values, int depth) throws IllegalAccessException {
    long sum = 1;
    for (Object value : values) sum = sum * 1_000_003 + ofValue(value, depth);
    return sum;
  }

  private static long ofValue(Object value, int depth) throws IllegalAccessException {
    if (value == null) return 0;
    boolean isPlain = value instanceof CharSequence || value instanceof Number || value instanceof Boolean || value instanceof Character;
    if (isPlain || value instanceof AtomicBoolean) return value.toString().hashCode() + (1L << 32);
    return System.identityHashCode(value) + (depth == 0 ? 0 : sum(parts(value), depth - 1));
  }

  /** Arrays of bytes and characters are buffers, and have no parts. */
  private static Collection<?> parts(Object value) throws IllegalAccessException {
    if (value instanceof Map<?, ?> map) {
      List<Object> parts = new ArrayList<>(map.keySet());
      parts.addAll(map.values());
      return parts;
    }
    if (value instanceof Collection<?> items) return new ArrayList<>(items);
    if (value instanceof Object[] items) return Arrays.asList(items);
    if (value instanceof AtomicReference<?> reference) return Arrays.asList(reference.get(), null);
    return value instanceof ClassLoader ? List.of() : fields(value.getClass(), value);
  }

  /** The values of an object's fields, or of the static ones if there is no object. */
  private static List<Object> fields(Class<?> type, Object object) throws IllegalAccessException {
    List<Object> values = new ArrayList<>();
    for (Class<?> each = type; each != null && isRead(each.getName()); each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        boolean isWanted = Modifier.isStatic(field.getModifiers()) == (object == null) && !field.isSynthetic();
        // An object keeps its hash code once it is asked for it.
        if (isWanted && !field.getName().matches("_?hash(Code)?") && field.trySetAccessible()) values.add(field.get(object));
      }
    }
    return values;
  }
}
