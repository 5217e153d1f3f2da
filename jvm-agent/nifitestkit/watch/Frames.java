package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import nifitestkit.Reflect;

/** Finds the bytes after the last delimiter on a listener's connections. Netty drops them without a word when one closes. */
public final class Frames {
  /** The local port and the count of bytes, by the connection's decoder. */
  public static final Map<Object, List<Integer>> UNFINISHED = new ConcurrentHashMap<>();

  private static final ClassValue<Method> DECODE = new ClassValue<>() {
    @Override
    protected Method computeValue(Class<?> type) {
      return Arrays.stream(type.getDeclaredMethods())
          .filter(each -> each.getName().equals("decode") && each.getParameterCount() == 2 && each.trySetAccessible())
          .findAny()
          .orElseGet(() -> get(type.getSuperclass()));
    }
  };

  /** The hook for the call that takes one message out of a connection's buffer. */
  public static Object decode(Object decoder, Object context, Object buffer) throws Throwable {
    Object frame;
    try {
      frame = DECODE.get(decoder.getClass()).invoke(decoder, context, buffer);
    } catch (InvocationTargetException error) {
      throw error.getCause();
    }
    Hooks.attempt(() -> note(decoder, context, frame == null ? Reflect.<Integer>call(buffer, "readableBytes") : 0));
    return frame;
  }

  private static void note(Object decoder, Object context, int bytes) throws ReflectiveOperationException {
    if (bytes == 0) UNFINISHED.remove(decoder);
    else if (call(call(context, "channel"), "localAddress") instanceof InetSocketAddress address) UNFINISHED.put(decoder, List.of(address.getPort(), bytes));
  }
}
