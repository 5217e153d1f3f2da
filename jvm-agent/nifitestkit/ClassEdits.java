package nifitestkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Predicate;

/** Small changes to a class file. Each leaves a file that lacks what it looks for as it was. */
public final class ClassEdits {
  private static final byte INTEGER = 3, LOAD_THIS = 0x2a, RETURN = (byte) 0xb1, SPECIAL = (byte) 0xb7;

  /** Replaces a text in the constant pool, such as the name of a class. */
  public static byte[] withText(byte[] bytes, String old, String text) {
    ByteBuffer file = ByteBuffer.wrap(bytes);
    for (int start : new ConstantPool(bytes).starts) {
      if (start == 0 || bytes[start - 1] != ConstantPool.UTF8 || !textAt(file, start).equals(old)) continue;
      int end = start + 2 + old.length();
      ByteBuffer result = ByteBuffer.allocate(bytes.length - old.length() + text.length()).put(bytes, 0, start);
      return result.putChar((char) text.length()).put(text.getBytes(US_ASCII)).put(bytes, end, bytes.length - end).array();
    }
    return bytes;
  }

  /** Replaces an int or a long in the constant pool. */
  public static byte[] withNumber(byte[] bytes, int old, int value) {
    ByteBuffer file = ByteBuffer.wrap(bytes.clone());
    for (int start : new ConstantPool(bytes).starts) {
      if (start != 0 && bytes[start - 1] == INTEGER && file.getInt(start) == old) file.putInt(start, value);
      if (start != 0 && bytes[start - 1] == ConstantPool.LONG && file.getLong(start) == old) file.putLong(start, value);
    }
    return file.array();
  }

  /** Makes the chosen methods do nothing, if they return nothing. A constructor is emptied only in a subclass of Object. */
  public static byte[] withEmptyMethods(byte[] bytes, Predicate<String> isChosen) {
    ConstantPool pool = new ConstantPool(bytes);
    ByteBuffer file = ByteBuffer.wrap(bytes).position(pool.end + 6);
    int superConstructor = 0;
    for (int index = 1; index < pool.count; index++) if (pool.isMember(index, "java/lang/Object", "<init>")) superConstructor = index;
    file.position(file.position() + 2 + 2 * file.getChar(file.position()));

    ByteArrayOutputStream result = new ByteArrayOutputStream();
    int copied = 0;
    // Fields and methods have the same layout, and no field has code.
    for (int table = 0; table < 2; table++) {
      for (int members = file.getChar(); members > 0; members--) {
        file.getChar();
        String name = textAt(file, pool.starts[file.getChar()]), type = textAt(file, pool.starts[file.getChar()]);
        boolean isConstructor = name.equals("<init>");
        for (int attributes = file.getChar(); attributes > 0; attributes--) {
          boolean isCode = textAt(file, pool.starts[file.getChar()]).equals("Code");
          int start = file.position(), end = start + 4 + file.getInt(start);
          file.position(end);
          if (!isCode || !type.endsWith(")V") || !isChosen.test(name) || (isConstructor && superConstructor == 0)) continue;
          result.write(bytes, copied, start - copied);
          result.writeBytes(emptyCode(file.getChar(start + 6), isConstructor ? superConstructor : 0));
          copied = end;
        }
      }
    }
    result.write(bytes, copied, bytes.length - copied);
    return result.toByteArray();
  }

  /** A Code attribute from its length on, with no handlers and no attributes of its own. */
  private static byte[] emptyCode(char locals, int superConstructor) {
    int length = superConstructor == 0 ? 1 : 5;
    ByteBuffer code = ByteBuffer.allocate(16 + length).putInt(12 + length).putChar((char) 1).putChar(locals).putInt(length);
    if (superConstructor != 0) code.put(LOAD_THIS).put(SPECIAL).putChar((char) superConstructor);
    return code.put(RETURN).array();
  }

  private static String textAt(ByteBuffer file, int start) {
    return new String(file.array(), start + 2, file.getChar(start), US_ASCII);
  }
}
