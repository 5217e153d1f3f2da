package nifitestkit;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Points a class's calls of the JVM's clocks at TestkitClock. It changes the constant pool and no bytecode. */
final class ClockRedirector implements ClassFileTransformer {
  private static final byte[] CLOCK = ascii("java/lang/TestkitClock");
  private static final byte[][] OWNERS = {ascii("java/lang/System"), ascii("jdk/internal/misc/VM")};
  private static final byte[][] METHODS = {ascii("currentTimeMillis"), ascii("nanoTime"), ascii("getNanoTimeAdjustment")};
  /** A server refuses a request that was signed at another time than its own, and this SDK asks java.time, which is moved. */
  private static final String SIGNER = "software/amazon/awssdk/";
  private static final byte[][] TIME_OWNERS = {ascii("java/time/Clock"), ascii("java/time/Instant")};
  private static final byte[][] TIME_METHODS = {ascii("systemUTC"), ascii("now")};

  private final String[] moved;
  private final String[] real;

  /** Each is a list of prefixes of class names. The longest prefix decides, and a class with none is moved. */
  ClockRedirector(String moved, String real) {
    this.moved = moved.split(" ");
    this.real = real.split(" ");
  }

  void install(Instrumentation instrumentation) throws Exception {
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (instrumentation.isModifiableClass(type) && isMoved(type.getName().replace('.', '/'))) loaded.add(type);
    }
    instrumentation.addTransformer(this, true);
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (name == null) return null;
    if (name.startsWith(SIGNER)) return redirected(bytes, TIME_OWNERS, TIME_METHODS, CLOCK);
    return isMoved(name) ? redirected(bytes, OWNERS, METHODS, CLOCK) : null;
  }

  private boolean isMoved(String name) {
    return longestPrefix(moved, name) >= longestPrefix(real, name);
  }

  private static int longestPrefix(String[] prefixes, String name) {
    int longest = 0;
    for (String prefix : prefixes) if (name.startsWith(prefix)) longest = Math.max(longest, prefix.length());
    return longest;
  }

  /** Points calls of these static methods at their namesakes in `target`. Null if the class makes none. */
  static byte[] redirected(byte[] bytes, byte[][] owners, byte[][] methods, byte[] target) {
    ByteBuffer file = ByteBuffer.wrap(bytes);
    ConstantPool pool = new ConstantPool(bytes);
    int count = pool.count;
    int[] starts = pool.starts;

    ByteBuffer changed = null;
    for (int start : starts) {
      if (start == 0 || bytes[start - 1] != ConstantPool.METHOD) continue;
      int owner = starts[file.getChar(starts[file.getChar(start)])];
      int method = starts[file.getChar(starts[file.getChar(start + 2)])];
      if (!isOneOf(file, owner, owners) || !isOneOf(file, method, methods)) continue;
      if (changed == null) changed = ByteBuffer.wrap(bytes.clone());
      changed.putChar(start, (char) (count + 1));
    }
    if (changed == null) return null;

    ByteBuffer added = ByteBuffer.allocate(target.length + 6);
    added.put((byte) ConstantPool.UTF8).putChar((char) target.length).put(target).put((byte) ConstantPool.CLASS).putChar((char) count);
    return pool.extended(changed.array(), count + 2, added.array());
  }

  private static boolean isOneOf(ByteBuffer file, int start, byte[][] texts) {
    int end = start + 2 + file.getChar(start);
    for (byte[] text : texts) if (Arrays.equals(file.array(), start + 2, end, text, 0, text.length)) return true;
    return false;
  }

  static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
